"""The chance that each cell is built on, given how far demand may be off and how sure ranks are."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ecumene.geo.grid import Array

STEPS = 250  # a probability is held as this many parts, in a byte
PACES = np.geomspace(1e-6, 1e10, 80)
CHUNK = 50_000  # cells


class Zone(NamedTuple):
    rates: Array  # [cell], of its likeliest cells
    all_rates: float  # the sum over all its open cells
    new: Array  # [scenario, year]: the cells forecast to be built by then
    most: Array  # [scenario, year]: the upper end of their interval
    spread: Array  # [scenario, year]: the standard error of ln(1 + new)


def chances(zone: Zone, members: int) -> Array:
    """[scenario, year, cell], in STEPS.

    Each member takes one quantile of demand. It builds on a cell with the chance
    1 − exp(−pace × rate), at the pace at which the zone's cells add up to that demand.
    """
    quantiles = special.ndtri((np.arange(members) + 0.5) / members)[:, None, None]
    demands = np.clip(np.expm1(np.log1p(zone.new) + quantiles * zone.spread), 0, zone.most)
    chunks = np.array_split(zone.rates, len(zone.rates) // CHUNK + 1)
    rest = max(zone.all_rates - float(zone.rates.sum(dtype=float)), 0)
    totals = sum(_built(rates).sum(axis=1, dtype=float) for rates in chunks) + PACES * rest
    # A member lies between two of the paces, and takes a part of each.
    place = np.interp(np.maximum.accumulate(demands, axis=2), totals, np.arange(len(PACES)))
    parts = np.maximum(1 - np.abs(place[..., None] - np.arange(len(PACES))), 0).mean(axis=0)
    found = (np.einsum("syp,pc->syc", parts.astype(np.float32), _built(x)) for x in chunks)
    return np.concatenate([np.rint(STEPS * x).astype(np.uint8) for x in found], axis=2)


def _built(rates: Array) -> Array:
    """[pace, cell]"""
    return -np.expm1(-np.multiply.outer(PACES, rates, dtype=np.float32))
