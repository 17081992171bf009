"""The allocation of land that has the greatest total utility: a transportation problem.

Every cell holds the class with its highest utility + price, which makes the allocation optimal for
whatever counts it has. Prices then rise along shortest paths among the classes, moving one cell at
a time, until the counts are those demanded.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from ecumene.geo.grid import Array

BLANK = -1  # the demand of a class that takes whatever part of the rest suits it
THINNING = 16  # prices start from those of a problem with this many times fewer cells
SMALL = 2000  # cells, below which a warm start saves nothing


class Allocation(NamedTuple):
    classes: Array  # each cell's column in the utilities
    prices: Array  # each class's shadow price; 0 for the class with the greatest demand
    shortfall: Array  # the cells that each class lacks: all 0, unless the demand is infeasible


def allocate(utility: Array, demand: Array) -> Allocation:
    """`utility` is float32 [cell, class], with −inf for what is forbidden.

    `demand` sums to the cells or, if it has any BLANK, to no more than them.
    """
    is_blank = demand == BLANK
    if not is_blank.any():
        return _exactly(utility, demand)
    # Together the blank classes are one, which demands the rest and is worth the best of them.
    stated, blank = np.flatnonzero(~is_blank), np.flatnonzero(is_blank)
    pooled = _exactly(
        np.column_stack([utility[:, stated], utility[:, blank].max(1)]),
        np.append(demand[stated], len(utility) - demand[stated].sum()),
    )
    columns = np.append(stated, blank[0])
    classes = columns[pooled.classes]
    rest = pooled.classes == len(stated)
    classes[rest] = blank[utility[np.ix_(rest, blank)].argmax(1)]
    prices, shortfall = np.full(len(demand), pooled.prices[-1]), np.zeros(len(demand), int)
    prices[columns], shortfall[columns] = pooled.prices, pooled.shortfall
    return Allocation(classes, prices, shortfall)


def _exactly(utility: Array, demand: Array) -> Allocation:
    prices = np.zeros(len(demand))
    if len(utility) > SMALL:
        few = utility[::THINNING]
        ends = np.rint(np.cumsum(demand) * len(few) / len(utility))
        prices = _exactly(few, np.diff(ends, prepend=0)).prices
    utility, demand = np.ascontiguousarray(utility, np.float32), np.asarray(demand, np.int64)
    classes = (utility + prices).argmax(1)
    counts = np.bincount(classes, minlength=len(demand))
    _balance(_Heaps.empty(counts, demand), utility, classes, counts, demand, prices)
    return Allocation(classes, prices - prices[demand.argmax()], np.maximum(demand - counts, 0))


class _Heaps(NamedTuple):
    """For each two classes, the cells of one by the utility lost in moving to the other."""

    losses: Array  # [to, slot]
    cells: Array  # [to, slot]
    first: Array  # [from]: where its slots begin
    sizes: Array  # [from, to]
    places: Array  # [cell, to]: its place in the heap, or -1

    @classmethod
    def empty(cls, counts: Array, demand: Array) -> Self:
        room = np.maximum(counts, demand)  # a count only ever moves towards its demand
        kinds, slots = len(counts), room.sum()
        return cls(
            np.empty((kinds, slots)),
            np.empty((kinds, slots), np.int64),
            np.cumsum(room) - room,
            np.zeros((kinds, kinds), np.int64),
            np.full((counts.sum(), kinds), -1, np.int64),
        )


@njit(nogil=True, cache=True)
def _balance(
    heaps: _Heaps, utility: Array, classes: Array, counts: Array, demand: Array, prices: Array
) -> None:
    """Change `classes`, `counts` and `prices` until no path leads to an underfull class."""
    for cell in range(len(classes)):
        _enter(heaps, utility, cell, classes[cell])
    before = np.empty(len(counts), np.int64)
    while True:
        kind = _reprice(heaps, counts, demand, prices, before)
        if kind < 0:
            return
        counts[kind] += 1
        while before[kind] >= 0:
            cell = heaps.cells[kind, heaps.first[before[kind]]]
            _leave(heaps, cell, before[kind])
            _enter(heaps, utility, cell, kind)
            classes[cell] = kind
            kind = before[kind]
        counts[kind] -= 1


@njit(nogil=True, cache=True)
def _reprice(heaps: _Heaps, counts: Array, demand: Array, prices: Array, before: Array) -> int:
    """Make the cheapest path from an overfull class to an underfull one free, by Dijkstra.

    Gives the path's end, or -1 if there is none. `before` gets each class's predecessor.
    """
    distance, is_open = np.empty(len(counts)), np.empty(len(counts), np.int64)
    for kind in range(len(counts)):
        distance[kind] = 0.0 if counts[kind] > demand[kind] else np.inf
        is_open[kind], before[kind] = True, -1
    while True:
        at = -1
        for kind in range(len(counts)):
            if is_open[kind] and distance[kind] < (np.inf if at < 0 else distance[at]):
                at = kind
        if at < 0:
            return -1
        if counts[at] < demand[at]:
            for kind in range(len(counts)):
                prices[kind] += min(distance[kind], distance[at])
            return at
        is_open[at] = False
        for kind in range(len(counts)):
            if is_open[kind] and heaps.sizes[at, kind]:
                loss = max(heaps.losses[kind, heaps.first[at]] + prices[at] - prices[kind], 0.0)
                if distance[at] + loss < distance[kind]:
                    distance[kind], before[kind] = distance[at] + loss, at


@njit(nogil=True, cache=True)
def _enter(heaps: _Heaps, utility: Array, cell: int, held: int) -> None:
    for to in range(utility.shape[1]):
        if to != held and utility[cell, to] > -np.inf:
            heaps.sizes[held, to] += 1
            loss = np.float64(utility[cell, held]) - np.float64(utility[cell, to])
            _place(heaps, held, to, heaps.sizes[held, to] - 1, cell, loss)


@njit(nogil=True, cache=True)
def _leave(heaps: _Heaps, cell: int, held: int) -> None:
    for to in range(len(heaps.first)):
        gap, heaps.places[cell, to] = heaps.places[cell, to], -1
        if gap >= 0:
            heaps.sizes[held, to] -= 1
            last = heaps.first[held] + heaps.sizes[held, to]
            if gap < heaps.sizes[held, to]:
                _place(heaps, held, to, gap, heaps.cells[to, last], heaps.losses[to, last])


@njit(nogil=True, cache=True)
def _place(heaps: _Heaps, held: int, to: int, gap: int, cell: int, loss: float) -> None:
    """Fill a gap in a heap with a cell, first moving the gap up or down to where it belongs."""
    losses, cells, first, sizes, places = heaps
    base, size = first[held], sizes[held, to]
    while True:
        other = (gap - 1) // 2
        if gap == 0 or losses[to, base + other] <= loss:
            other = 2 * gap + 1
            if other + 1 < size and losses[to, base + other + 1] < losses[to, base + other]:
                other += 1
            if other >= size or losses[to, base + other] >= loss:
                break
        moved = cells[to, base + other]
        losses[to, base + gap], cells[to, base + gap] = losses[to, base + other], moved
        places[moved, to], gap = gap, other
    losses[to, base + gap], cells[to, base + gap], places[cell, to] = loss, cell, gap
