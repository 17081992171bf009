"""One grid's cells onto another, by exact shared area.

Each source cell is a quadrilateral in the target's cell coordinates, and gives to each target cell
in proportion to their overlap. So sums are kept between any two CRSs, with no stripes.

| kind        | a cell holds                                                    |
|-------------|-----------------------------------------------------------------|
| extensive   | its share of each source cell's value                           |
| intensive   | the mean over the area that has data                            |
| categorical | the class with the most area; the lowest of equals              |
| cover       | the share of the whole cell that is covered                     |
| year_built  | the year by which half of the area with data was built, or 0    |
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from affine import Affine
from pyproj import CRS

from ecumene.executor import run_tasks
from ecumene.grid import Array, Grid, Tile, Window, same_crs, snapped, transformer
from ecumene.regrid import scan

CHUNK = 512  # source cells a side that one task takes

Sums = dict[float | str, Array]


class Raster(NamedTuple):
    """Cells to regrid. `read` gives a window within them as floats, with NaN for nodata."""

    crs: CRS
    transform: Affine
    height: int
    width: int
    read: Callable[[Window], Array]

    @classmethod
    def on(cls, grid: Grid, read: Callable[[Window], Array]) -> "Raster":
        return cls(grid.crs, affine(grid), grid.height, grid.width, read)


class _Chunk(NamedTuple):
    tile: Tile
    transform: Affine
    values: Array


def affine(grid: Grid) -> Affine:
    return Affine(grid.cell_width, 0, grid.west, 0, -grid.cell_height, grid.north)


def regrid(source: Raster, grid: Grid, kind: str) -> Iterator[tuple[Tile, Array]]:
    """The tiles of `grid` in which the source has data."""
    offset = _offset_in(source, grid)
    for tile, cells in _copied(source, grid, offset) if offset else _shared(source, grid, kind):
        cells[~grid.inside(grid.window(tile))] = np.nan
        if not np.isnan(cells).all():
            yield tile, cells


def _offset_in(source: Raster, grid: Grid) -> Window | None:
    """Where the source lies on the grid, if their cells coincide."""
    if not same_crs(source.crs, grid.crs):
        return None
    cols, rows = np.array([0, source.width, 0]), np.array([0, 0, source.height])
    x, y = grid.to_cells(*_apply(source.transform, cols, rows))
    col, row = round(x[0]), round(y[0])
    if np.allclose([x, y], [cols + col, rows + row], rtol=0, atol=1e-5):
        return Window(row, col, source.height, source.width)
    return None


def _copied(source: Raster, grid: Grid, place: Window) -> Iterator[tuple[Tile, Array]]:
    for tile in grid.tiles(place):
        window = grid.window(tile)
        rows, cols = place.overlap(window)
        cells = np.full((window.height, window.width), np.nan, np.float32)
        cells[window.overlap(place)] = source.read(
            Window(rows.start, cols.start, rows.stop - rows.start, cols.stop - cols.start)
        )
        yield tile, cells


def _shared(source: Raster, grid: Grid, kind: str) -> Iterator[tuple[Tile, Array]]:
    chunks = (chunk for tile in grid.tiles() for chunk in _chunks(source, grid, tile))
    spread = run_tasks(_spread, chunks, source.crs, grid, kind)
    for tile, parts in itertools.groupby(spread, key=lambda part: part[0]):
        sums: Sums = {}
        for _, part in parts:
            for key, cells in part.items():
                sums[key] = sums.get(key, 0) + cells
        yield tile, _finished(sums, kind).astype(np.float32)


def _chunks(source: Raster, grid: Grid, tile: Tile) -> Iterator[_Chunk]:
    """The parts of the source that have data and may reach into a tile."""
    rows, cols = grid.extent.overlap(grid.window(tile))
    lattice = np.meshgrid(*(np.linspace(side.start, side.stop, 17) for side in (cols, rows)))
    x, y = transformer(grid.crs, source.crs).transform(*grid.to_world(*lattice))
    finite = np.isfinite(x + y)
    if not finite.any():
        return
    x, y, turns = x[finite], y[finite], [0]
    if source.crs.is_geographic and not same_crs(source.crs, grid.crs):
        x = x - 360 * np.rint((x - x[len(x) // 2]) / 360)
    if source.crs.is_geographic:
        turns = [0, -360, 360]
    for turn in turns:
        transform = Affine.translation(turn, 0) @ source.transform
        col, row = _apply(~transform, x, y)
        top, bottom = _reach(row, source.height)
        left, right = _reach(col, source.width)
        for r, c in itertools.product(range(top, bottom, CHUNK), range(left, right, CHUNK)):
            values = source.read(Window(r, c, min(CHUNK, bottom - r), min(CHUNK, right - c)))
            if not np.isnan(values).all():
                yield _Chunk(tile, transform @ Affine.translation(c, r), values)


def _reach(positions: Array, cells: int) -> tuple[int, int]:
    margin = 1 + np.ptp(positions) / 100  # an edge may bulge between the lattice's points
    low, high = np.clip([positions.min() - margin, positions.max() + margin + 1], 0, cells)
    return int(low), int(high)


def _apply(transform: Affine, x: Array, y: Array) -> tuple[Array, Array]:
    a, b, c, d, e, f = tuple(transform)[:6]
    return a * x + b * y + c, d * x + e * y + f


def _spread(chunk: _Chunk, crs: CRS, grid: Grid, kind: str) -> tuple[Tile, Sums]:
    """What a chunk adds to each cell of its tile: the area with data, and the kind's own sums."""
    at = chunk.transform
    parallel = same_crs(crs, grid.crs) and at.b == at.d == 0 and at.a > 0 > at.e
    overlay = _Parallel(chunk, grid) if parallel else _Warped(chunk, crs, grid)
    known = ~np.isnan(chunk.values)
    values = np.where(known, chunk.values, 0).astype(float)
    sums: Sums = {"area": overlay.integral(known)}
    if kind in ("categorical", "year_built"):
        for value in np.unique(values[known]):
            sums[float(value)] = overlay.integral(known & (values == value))
    else:
        sums["value"] = overlay.integral(values / overlay.area if kind == "extensive" else values)
    return chunk.tile, sums


def _finished(sums: Sums, kind: str) -> Array:
    area = sums.pop("area")
    if kind in ("categorical", "year_built"):
        classes = np.array(sorted(sums, key=float))
        areas = np.stack([sums[value] for value in classes]).round(9)
        if kind == "categorical":
            cells = classes[areas.argmax(axis=0)]
        else:
            half_built = np.cumsum(areas * (classes > 0)[:, None, None], axis=0) >= area / 2 - 1e-9
            cells = np.where(half_built[-1], classes[half_built.argmax(axis=0)], 0)
    elif kind == "intensive":
        cells = sums["value"] / np.maximum(area, scan.DUST)
    else:
        cells = np.clip(sums["value"], 0, 1) if kind == "cover" else sums["value"]
    return np.where(area > scan.DUST, cells, np.nan)


class _Parallel:
    """Source cells whose sides run along the target's: overlaps are taken one axis at a time."""

    def __init__(self, chunk: _Chunk, grid: Grid) -> None:
        window, at, (height, width) = grid.window(chunk.tile), chunk.transform, chunk.values.shape
        x = (at.c - grid.west + at.a * np.arange(width + 1)) / grid.cell_width - window.col
        y = (grid.north - at.f - at.e * np.arange(height + 1)) / grid.cell_height - window.row
        self.size, self.edges = grid.tile_size, (snapped(y), snapped(x))
        self.area = np.outer(*map(np.diff, self.edges))

    def integral(self, density: Array) -> Array:
        for edges in self.edges:
            line, cell, enter, leave = scan.cut_axis(edges[:-1], edges[1:], self.size)
            parts = density[line] * ((leave - enter) * np.diff(edges)[line])[:, None]
            cells, firsts = np.unique(cell, return_index=True)
            sums = np.zeros((self.size + 2, density.shape[1]))
            sums[cells + 1] = np.add.reduceat(parts, firsts)
            density = sums[1:-1].T
        return density


class _Warped:
    """Source cells as any quadrilaterals: each side carries the step in density across it."""

    def __init__(self, chunk: _Chunk, crs: CRS, grid: Grid) -> None:
        window, (height, width) = grid.window(chunk.tile), chunk.values.shape
        corners = _apply(chunk.transform, *np.meshgrid(np.arange(width + 1), np.arange(height + 1)))
        x, y = grid.to_cells(*corners, crs=crs)
        lost = ~np.isfinite(x + y)
        x, y = np.where(lost, 0, x - window.col), np.where(lost, 0, y - window.row)
        area = (
            (x[1:, 1:] - x[:-1, :-1]) * (y[1:, :-1] - y[:-1, 1:])
            - (y[1:, 1:] - y[:-1, :-1]) * (x[1:, :-1] - x[:-1, 1:])
        ) / 2
        # Drop cells off the projection, and those that its seam stretches across the world.
        whole = ~(lost[1:, 1:] | lost[:-1, :-1] | lost[1:, :-1] | lost[:-1, 1:]) & (area != 0)
        whole &= abs(area) < 100 * np.median(abs(area[whole])) if whole.any() else False
        self.turn, self.area = np.sign(area) * whole, np.where(whole, abs(area), 1)

        x0, y0 = (np.concatenate([z[:-1].ravel(), z[:, :-1].ravel()]) for z in (x, y))
        x1, y1 = (np.concatenate([z[1:].ravel(), z[:, 1:].ravel()]) for z in (x, y))
        self.size = grid.tile_size
        self.pieces = scan.cut(x0, y0, x1, y1, self.size, self.size)
        self.rise = (y1 - y0)[self.pieces.segment] * self.pieces.part
        self.slot = self.pieces.row * (self.size + 2) + self.pieces.col + 1

    def integral(self, density: Array) -> Array:
        # Running sums leave rounding where the true value is 0, and a mask would see it.
        cells = np.where(self._summed(density != 0) > scan.DUST, self._summed(density), 0)
        return np.maximum(cells, 0) if (density >= 0).all() else cells

    def _summed(self, density: Array) -> Array:
        padded = np.pad(density * self.turn, 1)
        steps = np.concatenate(
            [np.diff(padded[1:-1], axis=1).ravel(), -np.diff(padded[:, 1:-1], axis=0).ravel()]
        )
        rise = self.rise * steps[self.pieces.segment]
        through, before = (
            np.bincount(self.slot, weights, self.size * (self.size + 2)).reshape(self.size, -1)
            for weights in (rise, rise * self.pieces.middle)
        )
        return (np.cumsum(through, axis=1) - before)[:, 1:-1]
