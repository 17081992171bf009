"""Polygons, lines and points, from a source of shapes or a table of coordinates.

Points may be households, so no message shows a coordinate.
"""

from typing import NamedTuple

import numpy as np
import shapely
from pyproj import CRS

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say
from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.grid import Array
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.readers.crs import file_crs
from ecumene.ingest.sources import Source
from ecumene.study.inputs import SpatialInput


class Features(NamedTuple):
    table: Table
    shapes: Array  # None where a feature has no geometry
    crs: CRS


class Points(NamedTuple):
    table: Table
    x: Array
    y: Array
    crs: CRS


def is_table(source: Source, spec: SpatialInput) -> bool:
    return bool(spec.x or spec.y) or source.is_table


def read_points(source: Source, spec: SpatialInput, columns: list[str]) -> Points:
    """Read a table with `x` and `y` columns."""
    name = source.name
    if not (spec.x and spec.y):
        raise InputError(f"{name} is a table, so name its coordinate columns in `x` and `y`")
    table = source.rows(spec, [spec.x, spec.y, *columns])
    if not len(table):
        raise InputError(f"{name} has no rows")
    degrees = not spec.crs or CRS.from_user_input(spec.crs).is_geographic
    x, y = (table.numbers(column, private=True, small=degrees) for column in (spec.x, spec.y))
    if len(blank := table.frame.index[np.isnan(x + y)]):
        raise InputError(f"{name} lacks coordinates in rows {listing(blank)}; fill or remove them")
    if spec.crs and degrees and 0 < (odd := (abs(x) > 361) | (abs(y) > 91)).mean() < 0.5:
        rows = listing(table.frame.index[odd])
        raise InputError(f"{name} has no longitude and latitude in rows {rows}")
    return Points(table, x, y, file_crs(name, None, spec.crs, (x.min(), y.min(), x.max(), y.max())))


def read_features(
    source: Source, spec: SpatialInput, columns: list[str], most: int | None = None
) -> Features:
    """Read shapes as they are stored, in two dimensions. More than `most` are refused."""
    if is_table(source, spec):
        points = read_points(source, spec, columns)
        return Features(points.table, shapely.points(points.x, points.y), points.crs)
    frame, wkb, stored_crs = source.shapes(spec, most)
    if most and len(wkb) > most:
        raise InputError(f"{source.name} holds more than {most:,} features, which is the limit")
    table = Table(frame.set_axis(range(1, len(frame) + 1)), source.name, spec)
    table.is_private = source.is_private
    shapes = _parsed(wkb)
    shapes[shapely.is_empty(shapes) | np.isnan(shapely.bounds(shapes)).any(axis=1)] = None
    if shapely.is_missing(shapes).all():
        raise InputError(f"{source.name} holds no shapes")
    deep = shapely.has_z(shapes) | shapely.has_m(shapes)
    if deep.any():
        say(f"Dropped the heights from the 3D coordinates of {source.name}")
        shapes[deep] = shapely.force_2d(shapes[deep])
    crs = file_crs(source.name, stored_crs, spec.crs, shapely.total_bounds(shapes))
    return Features(
        table.requiring(columns), cut_at_antimeridian(shapes) if crs.is_geographic else shapes, crs
    )


def _parsed(wkb: Array) -> Array:
    """Shapes in the place of their WKB, which is freed as they take up memory."""
    shapes = np.require(wkb, object, "W")
    with np.errstate(invalid="ignore"):
        for part in np.array_split(shapes, 50):
            part[:] = shapely.from_wkb(part, on_invalid="fix")
    return shapes
