"""The compiled tree walk.

A plain walk takes each row down alone, waits on each node's memory and mispredicts its branch. Here
rows that are alike, such as neighbouring cells, descend together, and one vector comparison splits
all that have reached a node. Rows that soon part descend side by side instead. Neither way
branches on a comparison, so the processor overlaps the waits.
"""

import numpy as np
from numba import njit

from ecumene.geo.grid import Array
from ecumene.ml.vectors import BLOCK, above, add_where

CHUNK = 2048  # rows that stay in the cache while every tree passes over them; a power of two
LANES = 8
FEWEST_TOGETHER = 2  # rows of a block that end in one leaf, on average, for sharing to pay

Nodes = tuple[Array, Array, Array]  # a forest's columns, thresholds and children


@njit(nogil=True, cache=True)
def leaf_sums(rows: Array, roots: Array, nodes: Nodes, values: Array, groups: int) -> Array:
    """The trees' leaf values, added in the order of trees, as [tree's group, output, row]."""
    totals = np.zeros((groups, len(values), len(rows) + BLOCK))  # with room for a whole last block
    waiting, ended = np.empty((2 * CHUNK, 3), np.uint32), np.empty((CHUNK + 1, 3), np.uint32)
    leaves = np.empty(CHUNK, np.uint32)
    for start in range(0, len(rows), CHUNK):
        count = min(CHUNK, len(rows) - start)
        cells, together, all_ends = _blocks(rows[start : start + count]), len(roots) > 1, 0
        for tree, root in enumerate(roots):
            if together:
                ends = _descend_together(cells, count, root, nodes, waiting, ended)
                for output, value in enumerate(values):
                    total = totals[tree % groups, output, start:]
                    for at in range(ends):
                        add_where(total, ended[at, 1] * BLOCK, ended[at, 2], value[ended[at, 0]])
                all_ends += ends
                together = all_ends * FEWEST_TOGETHER <= count * (tree + 1)
            else:
                _descend_apart(cells, count, root, nodes, leaves)
                for output, value in enumerate(values):
                    total = totals[tree % groups, output, start:]
                    for row in range(count):
                        total[row] += value[leaves[row]]
    return totals[:, :, : len(rows)]


@njit(nogil=True, cache=True)
def _blocks(rows: Array) -> Array:
    """Rows as [block, column, row].

    Each covariate comes twice, with NaN as −∞ and as +∞, so a node sends missing values left or
    right by its choice of column.
    """
    count, width = rows.shape
    cells = np.zeros((-(-count // BLOCK), 2 * width, BLOCK), np.float32)
    for row in range(count):
        block, lane = divmod(row, BLOCK)
        for column in range(width):
            value = rows[row, column]
            cells[block, 2 * column, lane] = -np.inf if np.isnan(value) else value
            cells[block, 2 * column + 1, lane] = np.inf if np.isnan(value) else value
    return cells


@njit(nogil=True, cache=True)
def _descend_together(
    cells: Array, count: int, root: np.uint32, nodes: Nodes, waiting: Array, ended: Array
) -> int:
    """Fill `ended` with the visits that reach a leaf of one tree, and give their number.

    A visit is a node, a block, and a mask of the block's rows. No two that wait share a row, so
    the ring of `waiting` never fills. Unsigned indices spare a sign test.
    """
    columns, thresholds, children = nodes
    ring, width = np.uint64(len(waiting) - 1), cells.shape[1]
    for block in range(len(cells)):
        waiting[block, 0], waiting[block, 1] = root, block
        waiting[block, 2] = (1 << min(count - block * BLOCK, BLOCK)) - 1
    head, tail, ends = np.uint64(0), np.uint64(len(cells)), np.uint64(0)
    while head != tail:
        at = head & ring
        node, within, mask = waiting[at, 0], waiting[at, 1], waiting[at, 2]
        head += np.uint64(1)
        child = children[node]
        # Every visit is written down, and kept only if its list's count moves on.
        ended[ends, 0], ended[ends, 1], ended[ends, 2] = node, within, mask
        ends += np.uint64(child == node)
        mask *= np.uint32(child != node)
        right = mask & above(cells, (within * width + columns[node]) * BLOCK, thresholds[node])
        for side, part in enumerate((mask ^ right, right)):
            at = tail & ring
            waiting[at, 0], waiting[at, 1], waiting[at, 2] = child + side, within, part
            tail += np.uint64(part != 0)
    return int(np.int64(ends))


@njit(nogil=True, cache=True)
def _descend_apart(cells: Array, count: int, root: np.uint32, nodes: Nodes, leaves: Array) -> None:
    """Note the leaf of one tree that each row reaches, taking eight rows at a time."""
    columns, thresholds, children = nodes

    def step(node: np.uint32, block: np.uint64, row: int) -> np.uint32:
        goes_right = cells[block, columns[node], np.uint64(row)] > thresholds[node]
        return np.uint32(children[node] + np.uint32(goes_right))

    for first in range(0, count, LANES):
        block, row = np.uint64(first // BLOCK), first % BLOCK
        a = b = c = d = e = f = g = h = root
        moved = True
        while moved:
            # A child's number is above its parent's, and a leaf leads to itself.
            before = a + b + c + d + e + f + g + h
            a, b = step(a, block, row), step(b, block, row + 1)
            c, d = step(c, block, row + 2), step(d, block, row + 3)
            e, f = step(e, block, row + 4), step(f, block, row + 5)
            g, h = step(g, block, row + 6), step(h, block, row + 7)
            moved = a + b + c + d + e + f + g + h != before
        for lane, leaf in enumerate((a, b, c, d, e, f, g, h)):
            leaves[np.uint64(first + lane)] = leaf
