"""A batch of features, from their stored form to a grid's cell coordinates."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from ecumene.geo import footprints
from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.bands import Placed
from ecumene.geo.grid import Array, Grid
from ecumene.geo.outlines import Outlines
from ecumene.geo.shapes import shapes_on, surroundings
from ecumene.ingest.features import coordinates, parsed
from ecumene.ingest.readers.batches import Batch
from ecumene.ingest.tiling.lattice import squares
from ecumene.study.inputs import SpatialInput

SPECK = 1e-6  # a polygon or line smaller than this many cells carries its count as a point


class Stored(NamedTuple):
    """A batch's geometry in its own CRS: most as plain outlines, and the rest as GEOS shapes."""

    plain_rows: Array
    plain: Outlines
    other_rows: Array
    others: Array
    wkb: pa.Array | None  # of every row
    was_deep: bool = False

    @classmethod
    def of(cls, batch: Batch, spec: SpatialInput) -> "Stored":
        if batch.wkb is None:
            x, y = coordinates(batch.table, spec)
            rows = np.flatnonzero(~np.isnan(x))
            return cls(
                rows, Outlines.of_points(x[rows], y[rows]), rows[:0], np.empty(0, object), None
            )
        wkb = batch.wkb.cast(pa.large_binary()).fill_null(b"")
        _, offsets, data = wkb.buffers()
        offsets = np.frombuffer(offsets, np.int64)[wkb.offset :][: len(wkb) + 1].copy()
        is_plain, plain = footprints.plain_outlines(
            np.frombuffer(bytes(data or b""), np.uint8), offsets
        )
        finite = np.isfinite(np.add.reduceat(plain.x + plain.y, plain.starts))
        is_plain[is_plain] = finite
        rows = np.flatnonzero(~is_plain)
        others, was_deep = parsed(batch.wkb.take(rows))
        found = ~shapely.is_missing(others)
        return cls(
            np.flatnonzero(is_plain), plain.take(finite), rows[found], others[found], wkb, was_deep
        )

    def corners(self) -> tuple[Array, Array]:
        """Values of x and of y that span the batch."""
        boxes = shapely.bounds(self.others)
        return np.append(self.plain.x, boxes[:, ::2]), np.append(self.plain.y, boxes[:, 1::2])

    def dimensions(self, count: int) -> Array:
        """Of each of the batch's rows, or -1 where it has no shape."""
        found = np.full(count, -1)
        found[self.plain_rows] = self.plain.dimensions
        found[self.other_rows] = shapely.get_dimensions(self.others)
        return found

    def shapes(self, rows: Array, crs: CRS) -> Array:
        """Some rows, which must have a shape, as GEOS shapes."""
        shapes, is_other = np.empty(len(rows), object), np.isin(rows, self.other_rows)
        shapes[is_other] = self.others[np.searchsorted(self.other_rows, rows[is_other])]
        if self.wkb is None:
            at = np.searchsorted(self.plain_rows, rows)
            return shapely.points(self.plain.x[at], self.plain.y[at])
        shapes[~is_other] = parsed(self.wkb.take(rows[~is_other]))[0]
        return cut_at_antimeridian(shapes) if crs.is_geographic else shapes


class Drawing(NamedTuple):
    """How features are drawn. Layers that agree in it share their placed features."""

    buffer: float | None
    cell: float | None
    anchor: str
    is_count: bool  # if so, values are given for each unit of a feature's size

    def placed(self, stored: Stored, values: Array, crs: CRS, grid: Grid) -> Placed:
        """The features near the grid that have any of `values`, with a column for each layer."""
        wanted = np.count_nonzero(~np.isnan(values), axis=1) > 0
        rows, plain = stored.plain_rows, stored.plain
        slow = [stored.other_rows[wanted[stored.other_rows]]]
        rows, plain = rows[wanted[rows]], plain.take(wanted[rows])
        if self.buffer:
            unsure = np.ones(len(rows), bool)
        else:
            if self.cell:
                plain = squares(plain.x, plain.y, self.cell, self.anchor)
            sure, unsure, plain = _plain_on(grid, plain, crs)
        slow.append(rows[unsure])
        parts = [] if self.buffer else [Placed(plain, values[rows[sure]])]
        if len(others := np.concatenate(slow)) or not parts:
            parts.append(self._by_geos(stored.shapes(others, crs), values[others], crs, grid))
        placed = Placed.of_all(parts)
        if self.is_count and placed.outlines.sizes.max(initial=1) > 1:
            return placed._replace(values=placed.values / placed.outlines.measures()[:, None])
        return placed

    def _by_geos(self, shapes: Array, values: Array, crs: CRS, grid: Grid) -> Placed:
        if self.cell:
            x, y = shapely.get_coordinates(shapes).T
            shapes = squares(x, y, self.cell, self.anchor).polygons()
            shapes = cut_at_antimeridian(shapes) if crs.is_geographic else shapes
        shapes = shapes_on(grid, shapes, crs, self.buffer, by_area=not self.is_count)
        if self.is_count:
            dimensions = shapely.get_dimensions(shapes)
            size = np.choose(dimensions, [1, shapely.length(shapes), shapely.area(shapes)])
            shapes[size < SPECK] = shapely.centroid(shapes[size < SPECK])
        return Placed(Outlines.of_shapes(shapes), values)


def _plain_on(grid: Grid, plain: Outlines, crs: CRS) -> tuple[Array, Array, Outlines]:
    """Which features are simply moved, which need GEOS, and the first in cell coordinates.

    The rest lie far from the grid.
    """
    west, south, east, north = plain.bounds()
    sure, unsure = np.ones(len(west), bool), np.zeros(len(west), bool)
    if (around := surroundings(grid, crs)) is not None:
        sure[:] = False
        for left, low, right, high in shapely.bounds(shapely.get_parts(around)):
            sure |= (west >= left) & (east <= right) & (south >= low) & (north <= high)
            unsure |= (east >= left) & (west <= right) & (north >= low) & (south <= high)
    if crs.is_geographic:  # it may take the short way, over the 180th meridian
        unsure |= east - west > 180
        sure &= east - west <= 180
    plain = plain.take(sure)
    x, y = grid.to_cells(plain.x, plain.y, crs)
    plain, is_fit = plain._replace(x=x, y=y), footprints.orient(x, y, plain.sizes, SPECK)
    left, top, right, bottom = plain.bounds()
    with np.errstate(invalid="ignore"):
        is_fit &= np.isfinite(right - left + bottom - top)
        if grid.crs.is_geographic:
            is_fit &= (right - left) * grid.cell_width < 180
    unsure[sure] = ~is_fit & (plain.dimensions > 0)
    sure[sure] = is_fit
    return sure, unsure, plain.take(is_fit)
