"""Whole people that add up: over the zones of a level, over a zone's groups, and for each group.

This is controlled rounding. Every figure is its own value rounded up or down.
"""

import itertools

import numpy as np
from scipy.sparse.csgraph import shortest_path

from ecumene.geo.grid import Array

FLOAT_ERROR = 1e-6


def whole_zones(people: Array, everybody: float) -> Array:
    """Each zone's whole people. They sum to the rounded sum of `people`.

    A level that holds `everybody`, but for float32's error, sums to exactly that.
    """
    if people.sum() > 0 and np.isclose(people.sum(), everybody, rtol=FLOAT_ERROR, atol=0):
        people, total = people * (everybody / people.sum()), everybody
    else:
        total = people.sum()
    return _rounded(people[None], np.floor([total + 0.5]))[0]


def whole_groups(groups: Array, whole: Array) -> Array:
    """`groups` has a row for each zone, and the result's rows sum to `whole`.

    Its columns keep their rounded sums too, wherever that leaves the rows' sums as they are.
    Otherwise a group of 0.3 people in each of 1,000 zones would vanish.
    """
    parts = _rounded(groups, whole)
    floors = np.floor(groups)
    fractions, is_up = groups - floors, parts > floors
    free = (fractions > FLOAT_ERROR) & (fractions < 1 - FLOAT_ERROR)
    surplus = parts.sum(axis=0) - _rounded(groups.sum(axis=0)[None], whole.sum()[None])[0]
    while surplus.any():
        # A person moves from one group to another in a zone that rounded only the first up.
        moves = (free & is_up).T.astype(float) @ (free & ~is_up)
        steps, before = shortest_path(moves > 0, unweighted=True, return_predecessors=True)
        steps[~np.outer(surplus > 0, surplus < 0)] = np.inf
        if np.isinf(steps.min()):
            break
        first, last = np.unravel_index(steps.argmin(), steps.shape)
        path = [last]
        while path[0] != first:
            path.insert(0, before[first, path[0]])
        count = int(min(surplus[first], -surplus[last], moves[path[:-1], path[1:]].min()))
        for giver, taker in itertools.pairwise(path):
            able = free[:, giver] & is_up[:, giver] & free[:, taker] & ~is_up[:, taker]
            cost = np.where(able, fractions[:, giver] - fractions[:, taker], np.inf)
            zones = cost.argsort(kind="stable")[:count]
            is_up[zones, giver], is_up[zones, taker] = False, True
            parts[zones, giver] -= 1
            parts[zones, taker] += 1
        surplus[[first, last]] += -count, count
    return parts


def _rounded(values: Array, totals: Array) -> Array:
    """Each row rounded to its whole total, with the largest fractions going up."""
    parts = np.floor(values)
    place = (parts - values).argsort(axis=1, kind="stable").argsort(axis=1)
    parts += place < (totals - parts.sum(axis=1))[:, None]
    # In many millions, float32's error comes to whole people. The largest value absorbs it.
    parts[np.arange(len(parts)), values.argmax(axis=1)] += totals - parts.sum(axis=1)
    return parts
