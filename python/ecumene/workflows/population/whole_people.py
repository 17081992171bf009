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
    return rounded_rows(people[None], np.floor([total + 0.5]))[0]


def whole_groups(groups: Array, whole: Array) -> Array:
    """`groups` has a row for each zone, and the result's rows sum to `whole`.

    Its columns keep their rounded sums too, wherever that leaves the rows' sums as they are.
    Otherwise a group of 0.3 people in each of 1,000 zones would vanish.
    """
    parts = rounded_rows(groups, whole)
    surplus = parts.sum(axis=0) - rounded_rows(groups.sum(axis=0)[None], whole.sum()[None])[0]
    # From here on there is a row for each group.
    fractions, is_up = (groups % 1).T.copy(), (parts > groups).T.copy()
    free = (fractions > FLOAT_ERROR) & (fractions < 1 - FLOAT_ERROR)
    can_give, can_take = free & is_up, free & ~is_up
    while surplus.any():
        # A person moves from one group to another in a zone that rounded only the first up.
        givers, takers = np.packbits(can_give, axis=1), np.packbits(can_take, axis=1)
        linked = np.array([(giver & takers).any(axis=1) for giver in givers])
        if not (path := _shortest_chain(linked, surplus > 0, surplus < 0)):
            break
        moves = list(itertools.pairwise(path))
        room = (np.count_nonzero(can_give[giver] & can_take[taker]) for giver, taker in moves)
        count = int(min(surplus[path[0]], -surplus[path[-1]], *room))
        for giver, taker in moves:
            able = np.flatnonzero(can_give[giver] & can_take[taker])
            cost = fractions[giver, able] - fractions[taker, able]
            zones = able[cost.argsort(kind="stable")[:count]]
            for group, step in (giver, -1), (taker, 1):
                parts[zones, group] += step
                can_give[group, zones], can_take[group, zones] = step > 0, step < 0
        surplus[[path[0], path[-1]]] += -count, count
    return parts


def _shortest_chain(linked: Array, starts: Array, ends: Array) -> list[int]:
    """The fewest linked groups that lead from any of `starts` to any of `ends`; none if none do."""
    steps, before = shortest_path(linked, unweighted=True, return_predecessors=True)
    steps[~np.outer(starts, ends)] = np.inf
    first, last = divmod(int(steps.argmin()), len(steps))
    path = [last] if np.isfinite(steps[first, last]) else []
    while path and path[0] != first:
        path.insert(0, before[first, path[0]])
    return path


def rounded_rows(values: Array, totals: Array) -> Array:
    """Each row rounded to its whole total, with the largest fractions going up."""
    parts = np.floor(values)
    place = (parts - values).argsort(axis=1, kind="stable").argsort(axis=1)
    parts += place < (totals - parts.sum(axis=1))[:, None]
    # In many millions, float32's error comes to whole people. The largest value absorbs it.
    parts[np.arange(len(parts)), values.argmax(axis=1)] += totals - parts.sum(axis=1)
    return parts
