"""Grids and what is done on them. Arrays and shapes in, arrays out."""
