"""Features as flat arrays of vertices, which take a tenth of the time and memory of GEOS shapes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ecumene.geo.grid import Array
from ecumene.geo.scan import Segments, ragged


class Outlines(NamedTuple):
    """Points, lines and valid polygons. Shells have a positive area, and their holes follow."""

    x: Array
    y: Array
    joined: Array  # whether a segment runs from each vertex to the next
    sizes: Array  # the number of vertices of each feature, which is at least 1
    dimensions: Array

    @classmethod
    def of_points(cls, x: Array, y: Array) -> "Outlines":
        return cls(
            x, y, np.zeros(len(x), bool), np.ones(len(x), np.int32), np.zeros(len(x), np.int8)
        )

    @classmethod
    def of_shapes(cls, shapes: Array) -> "Outlines":
        """From valid shapes that are not empty, each of one dimension."""
        parts = shapely.get_parts(shapely.orient_polygons(shapes))
        rings, part = shapely.get_rings(parts, return_index=True)
        others = np.flatnonzero(shapely.get_dimensions(parts) < 2)
        paths = np.append(rings, parts[others])[np.argsort(np.append(part, others), kind="stable")]
        xy, path = shapely.get_coordinates(paths, return_index=True)
        sizes, dimensions = shapely.get_num_coordinates(shapes), shapely.get_dimensions(shapes)
        x, y = xy.T.copy()
        return cls(x, y, np.diff(path, append=-1) == 0, sizes, dimensions.astype(np.int8))

    @classmethod
    def of_all(cls, parts: Sequence["Outlines"]) -> "Outlines":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    def take(self, chosen: Array) -> "Outlines":
        """The features at these positions, or those where `chosen` is true."""
        if chosen.dtype == bool and chosen.all():
            return self
        sizes = self.sizes[chosen]
        if chosen.dtype == bool:
            at = np.repeat(chosen, self.sizes)
        else:
            at = np.repeat(self.starts[chosen] - np.cumsum(sizes) + sizes, sizes)
            at += np.arange(len(at))
        return Outlines(self.x[at], self.y[at], self.joined[at], sizes, self.dimensions[chosen])

    def bounds(self) -> tuple[Array, Array, Array, Array]:
        """The least x and y, and the greatest, of each feature."""
        starts, least, most = self.starts, np.minimum.reduceat, np.maximum.reduceat
        return (
            least(self.x, starts),
            least(self.y, starts),
            most(self.x, starts),
            most(self.y, starts),
        )

    def segments(self, dimension: int) -> Segments:
        """The segments of the lines or the polygons. Their owners are positions among features."""
        owner = np.repeat(np.arange(len(self.sizes)), self.sizes)
        first = np.flatnonzero(self.joined & np.repeat(self.dimensions == dimension, self.sizes))
        x, y = self.x, self.y
        return Segments(owner[first], x[first], y[first], x[first + 1], y[first + 1])

    def measures(self) -> Array:
        """Each feature's area, length or number of points."""
        count, sizes = len(self.sizes), np.where(self.dimensions == 0, self.sizes, 0.0)
        owner, x0, y0, x1, y1 = self.segments(1)
        sizes += np.bincount(owner, np.hypot(x1 - x0, y1 - y0), count)
        owner, x0, y0, x1, y1 = self.segments(2)
        origin = self.x[self.starts][owner]  # small numbers keep their digits
        return sizes + np.bincount(owner, (y1 - y0) * (x0 - origin + x1 - origin) / 2, count)

    def polygons(self) -> Array:
        """The polygons as GEOS shapes, one for each part. All features must be polygons."""
        ring = np.cumsum(~self.joined) - ~self.joined
        rings = shapely.linearrings(self.x, self.y, indices=ring)
        return shapely.polygons(rings, indices=np.maximum(np.cumsum(shapely.is_ccw(rings)) - 1, 0))

    def multipolygons(self) -> Array:
        """The same, one for each feature."""
        ends = np.cumsum(shapely.get_num_coordinates(parts := self.polygons()))
        return shapely.multipolygons(parts, indices=np.searchsorted(np.cumsum(self.sizes), ends))


def spread(first: Array, last: Array) -> tuple[Array, Array]:
    """For ranges of whole numbers with both ends: the position of the range, and the number."""
    owner, step = ragged(last - first + 1)
    return owner, first[owner] + step
