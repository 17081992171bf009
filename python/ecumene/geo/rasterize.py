"""Polygons, lines and points onto a grid. Each weighs by its area, length or points in a cell."""

from collections.abc import Iterator

import numpy as np
import shapely

from ecumene.common.executor import run_tasks
from ecumene.geo import scan
from ecumene.geo.grid import Array, Grid, Tile
from ecumene.geo.kinds import Kind
from ecumene.geo.scan import Spans

Tiles = Iterator[tuple[Tile, Array]]

SPECK = 1e-6  # a polygon or line smaller than this many cells carries its value as a point


def point_tiles(x: Array, y: Array, values: Array, kind: Kind, grid: Grid) -> Tiles:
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


def shape_tiles(shapes: Array, values: Array, kind: Kind, grid: Grid) -> Tiles:
    """Tiles of valid shapes given in cell coordinates, with one value each."""
    if kind.is_count:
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


def _band_tiles(task: tuple[int, Array, Array], kind: Kind, grid: Grid) -> list[tuple[Tile, Array]]:
    tile_y, shapes, values = task
    window = scan.band(grid, tile_y)
    points, lines, polygons = (scan.of_dimension(shapes, n) for n in range(3))
    if kind.is_share:  # overlaps count once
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
    if kind.is_share:
        strokes.share[:] = 1
    found = zip(dots, strokes, scan.covered(polygons, window), strict=True)
    return [
        (Tile(x, tile_y), _cells(spans.cells(), values, kind, grid, Tile(x, tile_y)))
        for x, spans in Spans(*map(np.concatenate, found)).by_tile(grid).items()
    ]


def _cells(found: Spans, values: Array, kind: Kind, grid: Grid, tile: Tile) -> Array:
    cells = kind.from_features(found, values, grid.tile_size**2)
    inside = grid.inside(grid.window(tile))
    return np.where(inside, cells.reshape(inside.shape), np.nan).astype(np.float32)
