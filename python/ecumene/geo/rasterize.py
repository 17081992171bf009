"""Polygons, lines and points onto a grid. Each weighs by its area, length or points in a cell."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.geo import scan
from ecumene.geo.bands import Bands, Placed
from ecumene.geo.grid import Array, Grid, Tile, Window
from ecumene.geo.kinds import Kind
from ecumene.geo.outlines import Outlines
from ecumene.geo.scan import Spans
from ecumene.geo.union import union_segments

Tiles = Iterator[tuple[Tile, Array]]
Part = tuple[Tile, slice, Array]  # a tile's cells, which hold in those columns


def shape_tiles(shapes: Array, values: Array, kind: Kind, grid: Grid) -> Tiles:
    """Tiles of valid shapes given in cell coordinates. A count is given for each unit of size."""
    bands = Bands()
    bands.add(Placed(Outlines.of_shapes(shapes), values).by_band(grid))
    return window_tiles(bands.windows(grid), kind, grid)


def window_tiles(
    windows: Iterable[tuple[Window, Placed]],
    kind: Kind,
    grid: Grid,
    run: Callable[..., Iterator[list[Part]]] = run_tasks,
) -> Tiles:
    """Tiles from the windows that `Bands` gives, with one value for each feature."""
    last: tuple[Tile, Array] | None = None
    for parts in run(_window_parts, windows, kind, grid):
        for tile, columns, cells in parts:
            if last and last[0] == tile:
                last[1][:, columns] = cells[:, columns]
                continue
            if last:
                yield last
            last = tile, cells
    if last:
        yield last


def _window_parts(task: tuple[Window, Placed], kind: Kind, grid: Grid) -> list[Part]:
    window, (outlines, values) = task
    found = [_dots(outlines, window, grid)]
    if (outlines.dimensions == 1).any():
        found.append(_strokes(outlines, window, grid, kind))
    if (are_polygons := outlines.dimensions == 2).any():
        edges = (
            union_segments(outlines.take(are_polygons), window)
            if kind.is_share
            else [outlines.segments(2)]
        )
        found += [scan.covered_within(x.within(window), window) for x in edges]
    spans = Spans(*map(np.concatenate, zip(*found, strict=True)))
    row, col = np.divmod(spans.start, window.width)
    spans, parts = spans._replace(start=row * grid.width + col + window.col), []
    for x, own in spans.by_tile(grid).items():
        place = grid.window(tile := Tile(x, window.row // grid.tile_size))
        cells, inside = (
            kind.from_features(own.cells(), values, grid.tile_size**2),
            grid.inside(place),
        )
        cells = np.where(inside, cells.reshape(inside.shape), np.nan).astype(np.float32)
        parts.append((tile, place.overlap(window)[1], cells))
    return parts


def _dots(outlines: Outlines, window: Window, grid: Grid) -> Spans:
    are_points = outlines.dimensions == 0
    x, y, _, sizes, _ = outlines.take(are_points)
    col = np.clip(x, 0, grid.width - 1).astype(int) - window.col
    row = np.clip(y, 0, grid.height - 1).astype(int) - window.row
    here = (x >= 0) & (x <= grid.width) & (y >= 0) & (y <= grid.height)
    here &= (row >= 0) & (row < window.height) & (col >= 0) & (col < window.width)
    owner, ones = np.repeat(np.flatnonzero(are_points), sizes), np.ones(len(x), int)
    return Spans(owner, row * window.width + col, ones, ones).take(here)


def _strokes(outlines: Outlines, window: Window, grid: Grid, kind: Kind) -> Spans:
    x = np.where(outlines.x == grid.width, grid.width - scan.DUST, outlines.x)  # on the outline
    y = np.where(outlines.y == grid.height, grid.height - scan.DUST, outlines.y)
    strokes = scan.lengths_within(outlines._replace(x=x, y=y).segments(1).within(window), window)
    if kind.is_share:
        strokes.share[:] = 1
    return strokes
