"""One grid's cells onto another, by exact shared area.

Each source cell is a quadrilateral in the target's cell coordinates, and gives to each target cell
in proportion to their overlap. So sums are kept between any two CRSs, with no stripes.

| kind        | a cell holds                                                    |
|-------------|-----------------------------------------------------------------|
| extensive   | its share of each source cell's value                           |
| intensive   | the mean over the area that has data                            |
| categorical | the class with the most area; of equals, the south-eastern one  |
| cover       | the share of the whole cell that is covered                     |
| year_built  | the year by which half of the area with data was built, or 0    |
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from affine import Affine
from pyproj import CRS

from ecumene.errors import InputError
from ecumene.executor import run_tasks
from ecumene.grid import Array, Grid, Tile, Window, same_crs, snapped, transformer
from ecumene.regrid import scan

CHUNK = 512  # source cells a side that one task takes
MOST_CLASSES = 500
TILT = 1e-8  # what each row adds to a class's area, to break ties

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
    row: int
    col: int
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
    tiles = grid.tiles(_footprint(source, grid))
    chunks = (chunk for tile in tiles for chunk in _chunks(source, grid, tile))
    spread = run_tasks(_spread, chunks, source.crs, grid, kind)
    for tile, parts in itertools.groupby(spread, key=lambda part: part[0]):
        sums: Sums = {}
        for _, part in parts:
            for key, cells in part.items():
                sums[key] = sums.get(key, 0) + cells
        yield tile, _finished(sums, kind).astype(np.float32)


def _chunks(source: Raster, grid: Grid, tile: Tile) -> Iterator[_Chunk]:
    """The parts of the source that have data and may reach into a tile."""
    for turn, rows, cols in _reach(source, grid, tile):
        for r, c in itertools.product(rows[::CHUNK], cols[::CHUNK]):
            values = source.read(Window(r, c, min(CHUNK, rows.stop - r), min(CHUNK, cols.stop - c)))
            if not np.isnan(values).all():
                transform = Affine.translation(turn, 0) @ source.transform
                yield _Chunk(tile, transform @ Affine.translation(c, r), r, c, values)


def _reach(source: Raster, grid: Grid, tile: Tile) -> list[tuple[int, range, range]]:
    """The blocks of source cells under a tile, each with the degrees that bring it to the grid."""
    rows, cols = grid.extent.overlap(grid.window(tile))
    parallel = _is_parallel(source.crs, source.transform, grid)
    for points in 17, 257:
        lattice = np.meshgrid(*(np.linspace(at.start, at.stop, points) for at in (cols, rows)))
        x, y = transformer(grid.crs, source.crs).transform(*grid.to_world(*lattice))
        if source.crs.is_geographic and not parallel and np.isfinite(x).any():
            with np.errstate(invalid="ignore"):
                x = x - 360 * np.rint((x - x[np.isfinite(x)][0]) / 360)
            if np.ptp(x[np.isfinite(x)]) > 300:  # the tile goes round the world or a pole
                x = np.where(np.isfinite(x), np.linspace(-180, 180, points), x)
        finite = np.isfinite(x) & np.isfinite(y)
        sides = _sides(x[finite])
        # Where a projection ends or has a seam within the tile, look more closely.
        if not finite.any() or (finite.all() and len(sides) == 1):
            break
    x, y, blocks = x[finite], y[finite], []
    for turn, side in itertools.product(
        [0, -360, 360][: 3 if source.crs.is_geographic else 1], sides
    ):
        col, row = _apply(~source.transform, x[side] - turn, y[side])
        margin = 1 + max(np.ptp(col), np.ptp(row)) / 100  # an edge may bulge between the points
        blocks.append((turn, _span(row, margin, source.height), _span(col, margin, source.width)))
    blocks = [block for block in blocks if block[1] and block[2]]
    return blocks if parallel else _merged(blocks)


def _sides(x: Array) -> list[Array]:
    """Which points lie on each side of a seam, which shows as a gap; else all as one."""
    if not len(x):
        return []
    ordered = np.sort(x)
    gaps = np.diff(ordered, prepend=ordered[0])
    if gaps.max() <= np.ptp(x) / 2:
        return [np.ones(len(x), bool)]
    return [x < ordered[gaps.argmax()], x >= ordered[gaps.argmax()]]


def _span(positions: Array, margin: float, cells: int) -> range:
    low, high = np.clip([positions.min() - margin, positions.max() + margin + 1], 0, cells)
    return range(int(low), int(high))


def _merged(blocks: list[tuple[int, range, range]]) -> list[tuple[int, range, range]]:
    """Blocks with no cell in two of them. Warping finds each cell's place on any turn."""
    merged: list[tuple[int, range, range]] = []
    for _, rows, cols in sorted(blocks, key=lambda block: block[2].start):
        if merged and cols.start < merged[-1][2].stop:
            _, *last = merged.pop()
            rows, cols = (
                range(min(a.start, b.start), max(a.stop, b.stop))
                for a, b in zip(last, (rows, cols), strict=True)
            )
        merged.append((0, rows, cols))
    return merged


def _footprint(source: Raster, grid: Grid) -> Window:
    """A window of the grid that holds all of the source."""
    lattice = np.meshgrid(np.linspace(0, source.width, 33), np.linspace(0, source.height, 33))
    x, y = grid.to_cells(*_apply(source.transform, *lattice), crs=source.crs)
    if not np.isfinite([x, y]).all():
        return grid.extent
    margin = 1 + max(np.ptp(x), np.ptp(y)) / 16
    rows, cols = _span(y, margin, grid.height), _span(x, margin, grid.width)
    return Window(rows.start, cols.start, len(rows), len(cols))


def _is_parallel(crs: CRS, at: Affine, grid: Grid) -> bool:
    return at.b == at.d == 0 and at.a > 0 > at.e and same_crs(crs, grid.crs)


def _apply(transform: Affine, x: Array, y: Array) -> tuple[Array, Array]:
    a, b, c, d, e, f = tuple(transform)[:6]
    return a * x + b * y + c, d * x + e * y + f


def _spread(chunk: _Chunk, crs: CRS, grid: Grid, kind: str) -> tuple[Tile, Sums]:
    """What a chunk adds to each cell of its tile: the area with data, and the kind's own sums."""
    parallel = _is_parallel(crs, chunk.transform, grid)
    overlay = _Parallel(chunk, grid) if parallel else _Warped(chunk, crs, grid)
    known = ~np.isnan(chunk.values)
    values = np.where(known, chunk.values, 0).astype(float)
    sums: Sums = {"area": overlay.integral(known)}
    if kind in ("categorical", "year_built"):
        if len(classes := np.unique(values[known])) > MOST_CLASSES:
            raise InputError(
                f"over {MOST_CLASSES} classes meet in one tile. For measurements, use "
                "`kind: intensive`; for a few of the classes, `kind: cover` and `classes`."
            )
        # Ties go by place. Going by class would shrink one class of a map half a cell off the grid.
        row, col = np.arange(len(values))[:, None], np.arange(values.shape[1])
        tilt = 1 + TILT * (kind == "categorical") * (row + chunk.row + 0.6 * (col + chunk.col))
        for value in classes:
            sums[float(value)] = overlay.integral((known & (values == value)) * tilt)
    else:
        sums["value"] = overlay.integral(values / overlay.area if kind == "extensive" else values)
    return chunk.tile, sums


def _finished(sums: Sums, kind: str) -> Array:
    area = sums.pop("area")
    if kind in ("categorical", "year_built"):
        classes = np.array(sorted(sums, key=float))
        areas = np.stack([sums[value] for value in classes]).round(12)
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


def _unwound(x: Array, turn: float, size: int) -> tuple[Array, list[float]]:
    """Corners without a leap at the seam of a world grid, and the turns that meet the tile."""
    if np.ptp(x) < turn / 2:
        return x, [0.0]
    joined = np.unwrap(np.unwrap(x, period=turn, axis=1), period=turn, axis=0)
    if abs(np.diff(joined, axis=1)).max() > turn / 2:  # a pole lies among them
        return x, [0.0]
    shifts = [by for by in (-turn, 0.0, turn) if -joined.max() < by < size - joined.min()]
    return joined, shifts or [0.0]


def _at_all_corners(holds: Array) -> Array:
    return holds[1:, 1:] & holds[:-1, :-1] & holds[1:, :-1] & holds[:-1, 1:]


class _Warped:
    """Source cells as any quadrilaterals: each side carries the step in density across it."""

    def __init__(self, chunk: _Chunk, crs: CRS, grid: Grid) -> None:
        window, (height, width) = grid.window(chunk.tile), chunk.values.shape
        corners = _apply(chunk.transform, *np.meshgrid(np.arange(width + 1), np.arange(height + 1)))
        x, y = grid.to_cells(*corners, crs=crs)
        lost = ~(np.isfinite(x) & np.isfinite(y))
        x, y = np.where(lost, 0, x - window.col), np.where(lost, 0, y - window.row)
        shifts = [0.0]
        if grid.crs.is_geographic and not lost.any():
            x, shifts = _unwound(x, 360 / grid.cell_width, grid.tile_size)
        area = (
            (x[1:, 1:] - x[:-1, :-1]) * (y[1:, :-1] - y[:-1, 1:])
            - (y[1:, 1:] - y[:-1, :-1]) * (x[1:, :-1] - x[:-1, 1:])
        ) / 2
        # Drop cells off the projection, and those that its seam stretches across the world.
        whole = _at_all_corners(~lost) & (area != 0)
        whole &= abs(area) < 100 * np.median(abs(area[whole])) if whole.any() else False
        self.size = grid.tile_size
        for beside in x + max(shifts) < 0, x + min(shifts) > self.size, y < 0, y > self.size:
            whole &= ~_at_all_corners(beside)
        self.turn, self.area = np.sign(area) * whole, np.where(whole, abs(area), 1)

        kept = np.pad(whole, 1)
        down, along = kept[1:-1, 1:] | kept[1:-1, :-1], kept[1:, 1:-1] | kept[:-1, 1:-1]
        x0, y0 = (np.concatenate([z[:-1][down], z[:, :-1][along]]) for z in (x, y))
        x1, y1 = (np.concatenate([z[1:][down], z[:, 1:][along]]) for z in (x, y))
        cuts = [scan.cut(x0 + by, y0, x1 + by, y1, self.size, self.size) for by in shifts]
        self.pieces = scan.Pieces(*map(np.concatenate, zip(*cuts, strict=True)))
        self.rise = (y1 - y0)[self.pieces.segment] * self.pieces.part
        self.side = np.flatnonzero(np.append(down, along))[self.pieces.segment]
        self.slot = self.pieces.row * (self.size + 2) + self.pieces.col + 1

    def integral(self, density: Array) -> Array:
        # Running sums leave rounding where the true value is 0, and a mask would see it.
        cells = self._summed(density)
        filled = cells if density.dtype == bool else self._summed(density != 0)
        cells = np.where(filled > scan.DUST, cells, 0)
        return np.maximum(cells, 0) if (density >= 0).all() else cells

    def _summed(self, density: Array) -> Array:
        padded = np.pad(density * self.turn, 1)
        steps = np.concatenate(
            [np.diff(padded[1:-1], axis=1).ravel(), -np.diff(padded[:, 1:-1], axis=0).ravel()]
        )
        rise = self.rise * steps[self.side]
        through, before = (
            np.bincount(self.slot, weights, self.size * (self.size + 2)).reshape(self.size, -1)
            for weights in (rise, rise * self.pieces.middle)
        )
        return (np.cumsum(through, axis=1) - before)[:, 1:-1]
