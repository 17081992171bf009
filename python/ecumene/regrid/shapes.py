"""Polygons, lines and points onto a grid, by the rule of the layer's kind.

| kind        | a cell holds                                                              |
|-------------|---------------------------------------------------------------------------|
| extensive   | each feature's value, shared by its area, length or points in the cell    |
| intensive   | the mean of the values, weighted in the same way                          |
| categorical | the value with the most area, length or points; the lowest of equals      |
| cover       | the share under any polygon, or 1 where a line or point touches the cell  |
| year_built  | the year by which half of the features' area, length or points was built  |
"""

from collections.abc import Iterator

import numpy as np
import shapely

from ecumene.executor import run_tasks
from ecumene.grid import Array, Grid, Tile
from ecumene.regrid import scan
from ecumene.regrid.scan import Spans

Tiles = Iterator[tuple[Tile, Array]]

SPECK = 1e-6  # a polygon or line smaller than this many cells carries its value as a point


def fill_of(kind: str) -> float:
    """What a cell without any feature holds."""
    return 0.0 if kind in ("extensive", "cover", "year_built") else np.nan


def point_tiles(x: Array, y: Array, values: Array, kind: str, grid: Grid) -> Tiles:
    """Tiles of points given in cell coordinates. The grid's own outline counts as on it."""
    on_grid = (x >= 0) & (x <= grid.width) & (y >= 0) & (y <= grid.height)
    size, values = grid.tile_size, values[on_grid]
    tile_x, col = np.divmod(np.minimum(x[on_grid].astype(int), grid.width - 1), size)
    tile_y, row = np.divmod(np.minimum(y[on_grid].astype(int), grid.height - 1), size)
    ones = np.ones(len(row), int)
    points = Spans(np.arange(len(row)), row * size + col, ones, ones)
    for _, members in scan.groups(tile_y * grid.width + tile_x):
        tile = Tile(int(tile_x[members[0]]), int(tile_y[members[0]]))
        yield tile, _cells(points.take(members), values, kind, grid, tile)


def shape_tiles(shapes: Array, values: Array, kind: str, grid: Grid) -> Tiles:
    """Tiles of valid shapes given in cell coordinates, with one value each."""
    if kind == "extensive":
        shapes, values = _per_unit(shapes, values)
    bands = ((y, shapes[at], values[at]) for y, at in scan.by_band(shapes, grid).items())
    for tiles in run_tasks(_band_tiles, bands, kind, grid):
        yield from tiles


def _per_unit(shapes: Array, values: Array) -> tuple[Array, Array]:
    """Values for each unit of area, of length, or point."""
    dimension = shapely.get_dimensions(shapes)
    size = np.choose(
        dimension,
        [shapely.get_num_coordinates(shapes), shapely.length(shapes), shapely.area(shapes)],
    )
    speck = size < SPECK
    shapes = shapes.copy()
    shapes[speck] = shapely.centroid(shapes[speck])
    return shapes, values / np.where(speck, 1, size)


def _band_tiles(task: tuple[int, Array, Array], kind: str, grid: Grid) -> list[tuple[Tile, Array]]:
    tile_y, shapes, values = task
    window = scan.band(grid, tile_y)
    points, lines, polygons = (scan.of_dimension(shapes, n) for n in range(3))
    if kind == "cover":  # overlaps count once
        polygons = np.array([shapely.disjoint_subset_union_all(polygons)])

    xy, owner = shapely.get_coordinates(points, return_index=True)
    col, row = np.minimum(xy.astype(int), [grid.width - 1, grid.height - 1]).T
    row, ones = row - window.row, np.ones_like(owner)
    here = (
        ((xy >= 0) & (xy <= [grid.width, grid.height])).all(1) & (row >= 0) & (row < window.height)
    )
    dots = Spans(owner, row * grid.width + col, ones, ones).take(here)
    edge = np.array([grid.width, grid.height])  # the grid's own outline counts as on it
    lines = shapely.transform(lines, lambda xy: np.where(xy == edge, edge - scan.DUST, xy))
    strokes = scan.crossed(lines, window)
    if kind == "cover":
        strokes.share[:] = 1
    found = zip(dots, strokes, scan.covered(polygons, window), strict=True)
    return [
        (Tile(x, tile_y), _cells(spans.cells(), values, kind, grid, Tile(x, tile_y)))
        for x, spans in Spans(*map(np.concatenate, found)).by_tile(grid).items()
    ]


def _cells(found: Spans, values: Array, kind: str, grid: Grid, tile: Tile) -> Array:
    count = grid.tile_size**2
    cells: Array
    if kind == "cover":
        cells = np.minimum(np.bincount(found.start, found.share, count), 1)
    elif kind in ("extensive", "intensive"):
        cells = np.bincount(found.start, found.share * values[found.owner], count)
        if kind == "intensive":
            with np.errstate(invalid="ignore"):
                cells = cells / np.bincount(found.start, found.share, count)
    else:
        classes, which = np.unique(values[found.owner], return_inverse=True)
        pairs, slot = np.unique(found.start * len(classes) + which, return_inverse=True)
        cell, which = np.divmod(pairs, len(classes))
        sizes = np.bincount(slot, found.share)
        if kind == "year_built":
            order = np.flatnonzero(_half_built(cell, sizes, classes[which] > 0))
        else:
            order = np.lexsort((which, -sizes.round(9), cell))
        winners = order[np.diff(cell[order], prepend=-1) > 0]
        cells = np.full(count, fill_of(kind))
        cells[cell[winners]] = classes[which[winners]]
    inside = grid.inside(grid.window(tile))
    return np.where(inside, cells.reshape(inside.shape), np.nan).astype(np.float32)


def _half_built(cell: Array, sizes: Array, built: Array) -> Array:
    """For sizes in order of cell and year: whether half of the cell's stood by then."""
    running = np.cumsum(sizes * built)
    so_far = running - np.append(0, running)[np.searchsorted(cell, cell)]
    return built & (so_far >= np.bincount(cell, sizes)[cell] / 2 - scan.DUST)
