"""Cells in metres.

On the ground a cell is a parallelogram, with a width, a height at right angles to that, and a
slant: the widths by which each row is shifted along from the one above. Far from the middle of
Mollweide the slant passes 1.

The shape is taken to depend on the row alone, which is exact for grids in degrees and for
Mercator. As it never depends on the tile, neither does any distance or disc.
"""

import math
from functools import lru_cache

import numpy as np

from ecumene.geo.grid import Array, Grid, Tile, Window

TRUE_ENOUGH = 0.01  # a projection within this of true scale keeps its own metres
UPRIGHT_ENOUGH = 0.1  # a lean that moves no distance by over 5%, and spares a slower search
MEASURED_ROWS = 65


def cell_sides(grid: Grid, window: Window | Tile) -> Array:
    """Each row's width and height in metres and its slant, as [row, 3]."""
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
    return min(math.ceil(metres / least_step(grid)), max(grid.width, grid.height))


@lru_cache(maxsize=16)
def least_step(grid: Grid) -> float:
    """The shortest way in metres from one row, or one column, to the next."""
    across, down, slant = _row_sides(grid).T
    return float(np.minimum(down, across / np.hypot(1, slant * across / down)).min())


def usual_cell(grid: Grid) -> float:
    """The shorter side of a typical cell, in metres."""
    return float(np.median(_row_sides(grid)[:, :2].min(axis=1)))


def square_side(grid: Grid) -> float:
    """The side in metres of a square as large as a typical cell."""
    return float(np.sqrt(np.median(_row_sides(grid)[:, :2].prod(axis=1))))


@lru_cache(maxsize=16)
def _row_hectares(grid: Grid) -> Array:
    hectares = grid.cell_areas(Window(0, grid.width // 2, grid.height, 1)) / 10_000
    if np.allclose(hectares, hectares.mean(), rtol=TRUE_ENOUGH, atol=0):
        hectares[:] = hectares.mean()  # so that equal counts stay equal, and are scored once
    return hectares


@lru_cache(maxsize=16)
def _row_sides(grid: Grid) -> Array:
    rows = np.unique(np.linspace(0, grid.height - 1, MEASURED_ROWS).astype(int))
    windows = [Window(row, 0, 1, grid.width) for row in rows]
    measured = np.array([grid.cell_metres(window) for window in windows])
    slants = np.array([grid.cell_slant(window) for window in windows])
    leans = slants * measured[:, 0] / measured[:, 1]
    if np.abs(leans).max() > UPRIGHT_ENOUGH:
        measured[:, 1] *= np.sqrt(1 - leans**2)
    else:
        slants[:] = 0
    if grid.crs.is_projected:
        unit = grid.crs.axis_info[0].unit_conversion_factor
        stated = np.array([grid.cell_width, grid.cell_height]) * unit
        if np.allclose(measured, stated, rtol=TRUE_ENOUGH):
            measured[:] = stated
    every_row = np.arange(grid.height)
    return np.column_stack([np.interp(every_row, rows, x) for x in (*measured.T, slants)])
