"""Cells in metres.

A cell's sides are taken to depend on its row alone, which is exact for grids in degrees and for
Mercator. As they never depend on the tile, neither does any distance or disc.
"""

import math
from functools import lru_cache

import numpy as np

from ecumene.grid import Array, Grid, Tile, Window

TRUE_ENOUGH = 0.01  # a projection within this of true scale keeps its own metres
MEASURED_ROWS = 65


def cell_sides(grid: Grid, window: Window | Tile) -> Array:
    """The width and height in metres of the cells in each row of a window or tile, as [row, 2]."""
    if isinstance(window, Tile):
        window = grid.window(window)
    rows = np.arange(window.row, window.row + window.height)
    return _row_sides(grid)[np.clip(rows, 0, grid.height - 1)]


def row_hectares(grid: Grid, window: Window) -> Array:
    """The area of the cells in each row of a window, as [row, 1]."""
    rows = np.arange(window.row, window.row + window.height)
    return _row_hectares(grid)[np.clip(rows, 0, grid.height - 1)]


def halo_for(grid: Grid, metres: float) -> int:
    """How many cells around any window hold everything within `metres` of it."""
    return min(math.ceil(metres / _row_sides(grid).min()), max(grid.width, grid.height))


def usual_cell(grid: Grid) -> float:
    """The shorter side of a typical cell, in metres."""
    return float(np.median(_row_sides(grid).min(axis=1)))


@lru_cache(maxsize=16)
def _row_hectares(grid: Grid) -> Array:
    hectares = grid.cell_areas(Window(0, grid.width // 2, grid.height, 1)) / 10_000
    if np.allclose(hectares, hectares.mean(), rtol=TRUE_ENOUGH, atol=0):
        hectares[:] = hectares.mean()  # so that equal counts stay equal, and are scored once
    return hectares


@lru_cache(maxsize=16)
def _row_sides(grid: Grid) -> Array:
    rows = np.unique(np.linspace(0, grid.height - 1, MEASURED_ROWS).astype(int))
    measured = np.array([grid.cell_metres(Window(row, 0, 1, grid.width)) for row in rows])
    if grid.crs.is_projected:
        unit = grid.crs.axis_info[0].unit_conversion_factor
        stated = np.array([grid.cell_width, grid.cell_height]) * unit
        if np.allclose(measured, stated, rtol=TRUE_ENOUGH):
            measured[:] = stated
    return np.column_stack([np.interp(np.arange(grid.height), rows, side) for side in measured.T])
