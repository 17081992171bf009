"""Whole numbers that keep their sum."""

import numpy as np

from ecumene.geo.grid import Array


def largest_remainder(totals: Array, weights: Array) -> Array:
    """Each whole total shared in whole parts, in proportion to its row of weights."""
    quotas = totals[:, None] * weights / weights.sum(axis=1, keepdims=True)
    parts = np.floor(quotas)
    place = (parts - quotas).argsort(axis=1, kind="stable").argsort(axis=1)
    return parts + (place < (totals - parts.sum(axis=1))[:, None])
