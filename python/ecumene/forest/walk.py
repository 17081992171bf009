"""The compiled tree walk.

A plain walk waits on each node's memory and mispredicts its branch. Here eight rows descend a tree
side by side without branching, so their waits overlap. Before that, a block of rows takes the steps
that all of them share just once, which is most of the way for neighbouring cells.
"""

import numpy as np
from numba import njit

from ecumene.grid import Array

LANES = 8
BLOCK = 32  # rows that share a descent; a multiple of LANES
CHUNK = 4096  # rows that stay in the cache while every tree passes over them


@njit(nogil=True, cache=True)
def add_leaves(
    rows: Array,
    roots: Array,
    columns: Array,
    thresholds: Array,
    children: Array,
    values: Array,
    totals: Array,
) -> None:
    """Add each tree's leaf values to `totals[tree's group, output, row]`, in the order of trees."""
    groups, outputs, _ = totals.shape
    leaves = np.empty(CHUNK, np.uint32)
    for start in range(0, len(rows), CHUNK):
        count = min(CHUNK, len(rows) - start)
        cells, lowest, highest = _blocks(rows[start : start + count])
        for tree, root in enumerate(roots):
            _descend(cells, lowest, highest, root, columns, thresholds, children, leaves)
            for output in range(outputs):
                total, value = totals[tree % groups, output, start : start + count], values[output]
                for row in range(count):
                    total[row] += value[leaves[row]]


@njit(nogil=True, cache=True)
def _blocks(rows: Array) -> tuple[Array, Array, Array]:
    """Rows as [block, column, row], with each block's range in each column.

    Each covariate comes twice, with NaN as −∞ and as +∞, so a node sends missing values left or
    right by its choice of column. The last row is repeated to fill the last block.
    """
    count, width = rows.shape
    blocks = -(-count // BLOCK)
    cells = np.empty((blocks, 2 * width, BLOCK), np.float32)
    lowest = np.full((blocks, 2 * width), np.inf, np.float32)
    highest = np.full((blocks, 2 * width), -np.inf, np.float32)
    for block in range(blocks):
        for column in range(2 * width):
            missing = np.float32(np.inf if column % 2 else -np.inf)
            for row in range(BLOCK):
                value = rows[min(block * BLOCK + row, count - 1), column // 2]
                value = missing if np.isnan(value) else value
                cells[block, column, row] = value
                lowest[block, column] = min(lowest[block, column], value)
                highest[block, column] = max(highest[block, column], value)
    return cells, lowest, highest


@njit(nogil=True, cache=True)
def _descend(
    cells: Array,
    lowest: Array,
    highest: Array,
    root: np.uint32,
    columns: Array,
    thresholds: Array,
    children: Array,
    leaves: Array,
) -> None:
    """Note the leaf of one tree that each row reaches. Unsigned indices spare a sign test."""

    def step(node: np.uint32, block: np.uint64, row: int) -> np.uint32:
        goes_right = cells[block, columns[node], np.uint64(row)] > thresholds[node]
        return np.uint32(children[node] + np.uint32(goes_right))

    for index in range(len(cells)):
        block, fork = np.uint64(index), root
        while children[fork] != fork:
            goes_right = lowest[block, columns[fork]] > thresholds[fork]
            if goes_right != (highest[block, columns[fork]] > thresholds[fork]):
                break
            fork = np.uint32(children[fork] + np.uint32(goes_right))
        for row in range(0, BLOCK, LANES):
            a = b = c = d = e = f = g = h = fork
            moved = children[fork] != fork
            while moved:
                # A child's number is above its parent's, and a leaf leads to itself.
                before = a + b + c + d + e + f + g + h
                a, b = step(a, block, row), step(b, block, row + 1)
                c, d = step(c, block, row + 2), step(d, block, row + 3)
                e, f = step(e, block, row + 4), step(f, block, row + 5)
                g, h = step(g, block, row + 6), step(h, block, row + 7)
                moved = a + b + c + d + e + f + g + h != before
            for lane, leaf in enumerate((a, b, c, d, e, f, g, h)):
                leaves[np.uint64(index * BLOCK + row + lane)] = leaf
