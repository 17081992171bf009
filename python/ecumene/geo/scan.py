"""Where shapes meet cells: exact cover, cell centres and line lengths.

Shapes are in cell coordinates. The work follows their outlines, not their areas: an outline is cut
at cell edges, and a running sum of the pieces' heights along each row gives the cover between them.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike
from pyproj import CRS

from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.grid import Array, Grid, Tile, Window
from ecumene.geo.tolerance import DUST

BATCH = 200_000  # vertices


class Spans(NamedTuple):
    """Runs of cells along rows. `start` counts cells row by row from the window's corner."""

    owner: Array
    start: Array
    length: Array
    share: Array

    def take(self, chosen: Array | slice) -> "Spans":
        if not isinstance(chosen, slice) and chosen.dtype == bool:
            chosen = np.flatnonzero(chosen)  # once, rather than for each part
        return Spans(*(part[chosen] for part in self))

    def cells(self) -> "Spans":
        """The same cells, each as a span of its own."""
        span, offset = ragged(self.length)
        return Spans(
            self.owner[span], self.start[span] + offset, np.ones_like(span), self.share[span]
        )

    def total(self, cells: int) -> Array:
        """The sum of the shares in each cell."""
        steps = np.bincount(self.start, self.share, cells + 1)
        steps -= np.bincount(self.start + self.length, self.share, cells + 1)
        at = np.flatnonzero(steps != 0)
        return np.repeat(np.append(0, np.cumsum(steps[at])), np.diff(at, prepend=0, append=cells))

    def by_tile(self, grid: Grid) -> dict[int, "Spans"]:
        """Cut the spans of one band into its tiles, by tile_x. They keep their order."""
        size = grid.tile_size
        row, col = np.divmod(self.start, grid.width)
        span, step = ragged((col + self.length - 1) // size - col // size + 1)
        tile = col[span] // size + step
        first = np.maximum(col[span] - tile * size, 0)
        end = np.minimum((col + self.length)[span] - tile * size, size)
        cut = Spans(self.owner[span], row[span] * size + first, end - first, self.share[span])
        return {x: cut.take(members) for x, members in groups(tile)}


class Segments(NamedTuple):
    """The segments of lines or of closed rings, in order of owner."""

    owner: Array
    x0: Array
    y0: Array
    x1: Array
    y1: Array

    def take(self, chosen: Array) -> "Segments":
        return self if chosen.all() else Segments(*(part[chosen] for part in self))

    def within(self, window: Window) -> "Segments":
        """Those in a window's rows, measured from its corner."""
        (row, col, height, _), (owner, x0, y0, x1, y1) = window, self
        moved = Segments(owner, x0 - col, y0 - row, x1 - col, y1 - row)
        return moved.take((np.maximum(y0, y1) >= row) & (np.minimum(y0, y1) < row + height))


class Pieces(NamedTuple):
    """Segments cut at cell edges. Columns -1 and `width` take all that lies beside the window."""

    segment: Array
    row: Array
    col: Array
    part: Array  # the share of the segment's length
    middle: Array  # the piece's mean x, from its cell's west edge


def ragged(counts: Array) -> tuple[Array, Array]:
    """For counts [2, 1]: the owners [0, 0, 1] and the positions [0, 1, 0]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def covered_cells(
    starts: ArrayLike, lengths: ArrayLike, edge_cells: ArrayLike, shares: ArrayLike
) -> tuple[Array, Array]:
    """The cells of a zone's whole runs and of its edges, with its share of each.

    Catchments cover a country many times over, so this keeps to 32 bits where `ragged` has 64.
    """
    starts, lengths = np.asarray(starts, np.int32), np.asarray(lengths, np.int32)
    cells = np.repeat(starts - np.cumsum(lengths, dtype=np.int32) + lengths, lengths)
    cells += np.arange(len(cells), dtype=np.int32)
    shares = np.append(np.ones(len(cells)), shares)
    return np.append(cells, np.asarray(edge_cells, np.int32)), shares


def groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct key in rising order, with the positions that hold it."""
    if len(keys):
        is_short = keys.dtype.kind == "i" and keys.min() >= 0 and keys.max() < 2**16
        order = np.argsort(keys.astype(np.uint16) if is_short else keys, kind="stable")  # by radix
        for members in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield int(keys[members[0]]), members


def batches(shapes: Array) -> Iterator[slice]:
    """Slices of shapes with few enough vertices that copies of them take little memory."""
    filled = np.cumsum(shapely.get_num_coordinates(shapes)) // BATCH
    edges = [0, *(np.flatnonzero(np.diff(filled)) + 1), len(shapes)]
    return itertools.starmap(slice, itertools.pairwise(edges))


def moved(shapes: Array, move: Callable[[Array, Array], tuple[Array, Array]]) -> Array:
    """Copies of shapes, with `move(x, y)` applied to their vertices."""
    shapes = np.asarray(shapes)
    return np.concatenate(
        [shapely.transform(shapes[at], move, interleaved=False) for at in batches(shapes)]
    )


def in_cells(shapes: Array, crs: CRS, grid: Grid) -> Array:
    """Shapes in `crs`, moved to the grid's cell coordinates."""
    cells = moved(shapes, lambda x, y: grid.to_cells(x, y, crs))
    if not grid.crs.is_geographic:
        return cells
    turn = 360 / grid.cell_width
    return cut_at_antimeridian(cells, (grid.width - turn) / 2, turn)


def of_dimension(shapes: Array, dimension: int) -> Array:
    """The points (0), lines (1) or polygons (2), with None in place of the rest."""
    return np.where(shapely.get_dimensions(shapes) == dimension, shapes, np.array(None))


def band(grid: Grid, tile_y: int) -> Window:
    """One row of tiles, as far as the grid goes."""
    top = tile_y * grid.tile_size
    return Window(top, 0, min(grid.tile_size, grid.height - top), grid.width)


def by_band(shapes: Array, grid: Grid) -> dict[int, Array]:
    """The positions of the shapes that reach into each row of tiles, by tile_y."""
    west, top, east, bottom = shapely.bounds(shapes).T
    near = np.flatnonzero(
        (east >= 0) & (west <= grid.width) & (bottom >= 0) & (top <= grid.height)
        & np.isfinite(east - west + bottom - top)
    )  # fmt: skip
    first, last = (
        (np.clip(y[near], 0, grid.height - 1) // grid.tile_size).astype(int) for y in (top, bottom)
    )
    shape, step = ragged(last - first + 1)
    return {y: near[shape[members]] for y, members in groups(first[shape] + step)}


def cut_axis(start: Array, end: Array, cells: int) -> tuple[Array, Array, Array, Array]:
    """Cut intervals at whole numbers: each part's interval, cell, and ends as shares of it."""
    low, high = np.minimum(start, end), np.maximum(start, end)
    first = np.clip(np.floor(low), -1, cells)
    last = np.clip(np.ceil(high) - 1, first, cells)
    interval, step = ragged((last - first + 1).astype(int))
    cell = first[interval] + step
    origin, length = start[interval], (end - start)[interval]
    flat = length == 0
    length[flat] = 1
    enter = (np.where(step == 0, low[interval], cell) - origin) / length
    leave = (np.where(cell == last[interval], high[interval], cell + 1) - origin) / length
    return interval, cell.astype(int), enter, leave + flat


def cut(x0: Array, y0: Array, x1: Array, y1: Array, height: int, width: int) -> Pieces:
    """Cut segments at the cell edges of a window whose corner is 0, 0."""
    segment, row, enter, leave = cut_axis(y0, y1, height)
    within = (row >= 0) & (row < height)
    segment, row, enter, leave = segment[within], row[within], enter[within], leave[within]
    origin, run = x0[segment], (x1 - x0)[segment]
    west, east = origin + enter * run, origin + leave * run
    strip, col, near, far = cut_axis(west, east, width)
    middle = west[strip] + (east - west)[strip] * (near + far) / 2 - col
    return Pieces(
        segment[strip], row[strip], col, abs((leave - enter)[strip] * (far - near)), middle
    )


def covered(polygons: Array, window: Window) -> Spans:
    """The exact share of each cell that each polygon covers, in order of polygon and cell."""
    return _covered(_outlines(polygons, window), window)


def covered_within(rings: Segments, window: Window) -> Spans:
    """Like `covered`, in no order, and quicker where most polygons lie within one cell."""
    owner, x0, y0, x1, y1 = rings
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    col, row = (np.floor(np.minimum.reduceat(np.minimum(*z), starts)) for z in ((x0, x1), (y0, y1)))
    east, south = (np.maximum.reduceat(np.maximum(*z), starts) for z in ((x0, x1), (y0, y1)))
    small, sizes = (east <= col + 1) & (south <= row + 1), np.diff(starts, append=len(owner))
    area = np.add.reduceat((y1 - y0) * ((x0 + x1) / 2 - np.repeat(col, sizes)), starts)
    here = small & (area > DUST) & (col >= 0) & (col < window.width) & (row >= 0)
    cell = (row * window.width + col)[here].astype(int)
    inside = Spans(owner[starts[here]], cell, np.ones_like(cell), area[here])
    others = _covered(rings.take(np.repeat(~small, sizes)), window)
    return Spans(*map(np.concatenate, zip(inside, others, strict=True)))


def _covered(rings: Segments, window: Window) -> Spans:
    owner, x0, y0, x1, y1 = rings
    piece = cut(x0, y0, x1, y1, window.height, window.width)
    rise = (y0 - y1)[piece.segment] * piece.part
    stride = window.width + 2
    line = owner[piece.segment] * window.height + piece.row
    # Asking for the index brings a merge sort, which is quick on the runs that outlines make.
    keys, _, slot = np.unique(line * stride + piece.col + 1, return_index=True, return_inverse=True)
    # Closed rings bring the running sum back to 0 at the end of every row.
    after = np.cumsum(np.bincount(slot, rise, len(keys)))
    here = after - np.bincount(slot, rise * piece.middle, len(keys))
    line, col = np.divmod(keys, stride)
    col -= 1
    gap = np.where(np.diff(line, append=-1) == 0, np.diff(col, append=0) - 1, 0)
    start = line % window.height * window.width + col
    spans = Spans(
        np.repeat(line // window.height, 2),
        np.column_stack([start, start + 1]).ravel(),
        np.column_stack([(col >= 0) & (col < window.width), gap]).ravel(),
        np.column_stack([here, after]).ravel(),
    )
    spans.share[spans.share > 1 - DUST] = 1
    return spans.take((spans.length > 0) & (spans.share > DUST))


def centred(polygons: Array, window: Window) -> Spans:
    """The cells whose centre each polygon holds, in order of cell. No cell is given twice.

    A centre on an outline goes to the polygon west or south of it.
    """
    owner, x0, y0, x1, y1 = _outlines(polygons, window)
    # Walk every segment southward, so that two neighbours find the very same crossing.
    up = y1 < y0
    x0, y0, x1, y1 = (np.where(up, b, a) for a, b in ((x0, x1), (y0, y1), (x1, x0), (y1, y0)))
    first, end = (np.clip(np.ceil(y - 0.5), 0, window.height).astype(int) for y in (y0, y1))
    segment, step = ragged(end - first)
    row = first[segment] + step
    x = x0[segment] + (row + 0.5 - y0[segment]) * (x1 - x0)[segment] / (y1 - y0)[segment]
    crossing = row * window.width + np.clip(np.floor(x + 0.5), 0, window.width).astype(int)
    order = np.lexsort((crossing, owner[segment]))
    owner, start, end = owner[segment][order][::2], crossing[order][::2], crossing[order][1::2]
    order = np.argsort(start, kind="stable")
    owner, start, end = owner[order], start[order], end[order]
    start[1:] = np.maximum(start[1:], np.maximum.accumulate(end)[:-1])  # slivers of overlap
    return Spans(owner, start, end - start, np.ones(len(start))).take(end > start)


def crossed(lines: Array, window: Window) -> Spans:
    """The length, in cells, of each line within each cell."""
    parts, owner = shapely.get_parts(lines, return_index=True)
    return lengths_within(_segments(parts, owner, window), window)


def lengths_within(lines: Segments, window: Window) -> Spans:
    owner, x0, y0, x1, y1 = lines
    piece = cut(x0, y0, x1, y1, window.height, window.width)
    length = np.hypot(x1 - x0, y1 - y0)[piece.segment] * piece.part
    start = piece.row * window.width + piece.col
    spans = Spans(owner[piece.segment], start, np.ones_like(start), length)
    return spans.take((piece.col >= 0) & (piece.col < window.width) & (length > 0))


def _outlines(polygons: Array, window: Window) -> Segments:
    parts, owner = shapely.get_parts(shapely.orient_polygons(polygons), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    return _segments(rings, owner[part], window)


def _segments(lines: Array, owner: Array, window: Window) -> Segments:
    """Like `Segments.within`, but with no copy of the many that lie in other rows."""
    points, line = shapely.get_coordinates(lines, return_index=True)
    x, y = points[:, 0] - window.col, points[:, 1] - window.row
    first = np.flatnonzero(
        (line[1:] == line[:-1])
        & (np.maximum(y[1:], y[:-1]) >= 0)
        & (np.minimum(y[1:], y[:-1]) < window.height)
    )
    return Segments(owner[line[first]], x[first], y[first], x[first + 1], y[first + 1])


def centred_by_tile(shapes: Array, grid: Grid) -> Iterator[tuple[Tile, Spans]]:
    """`centred` over a whole grid. Each owner is a position in `shapes`."""
    for y, members in by_band(shapes, grid).items():
        runs = centred(shapes[members], band(grid, y))
        for x, part in runs._replace(owner=members[runs.owner]).by_tile(grid).items():
            yield Tile(x, y), part
