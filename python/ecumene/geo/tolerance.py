"""How small a share of a cell is taken for rounding."""

DUST = 1e-9
