"""A level of zones, read and made valid."""

from typing import NamedTuple

import numpy as np
import shapely
from pyproj import CRS

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say
from ecumene.geo import scan
from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.grid import Array, Bounds, Grid, same_crs, transformer
from ecumene.geo.shapes import repaired
from ecumene.ingest.features import read_features
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.sources import Source
from ecumene.ingest.zones.ids import ids_in
from ecumene.ingest.zones.raster_ids import outlines
from ecumene.study.zones import ZoneLevel

LONLAT = CRS.from_epsg(4326)
MOST_POLYGONS = 1_000_000  # in one level. India has about 650,000 villages.
WORLDWIDE = 5e6  # metres


class Zones(NamedTuple):
    """One valid polygon or multipolygon for each id, in order of id."""

    ids: Array
    labels: Array
    shapes: Array
    crs: CRS
    table: Table  # the file's own rows

    def in_crs(self, crs: CRS, which: slice = slice(None)) -> Array:
        """The shapes in a CRS. In degrees, they are cut at the 180th meridian."""
        if same_crs(crs, self.crs):
            return self.shapes[which]
        shapes = scan.moved(self.shapes[which], transformer(self.crs, crs).transform)
        return cut_at_antimeridian(shapes) if crs.is_geographic else shapes

    def on(self, grid: Grid) -> Array:
        """The shapes in a grid's cell coordinates."""
        shapes = scan.in_cells(self.shapes, self.crs, grid)
        if len(lost := self.ids[~np.isfinite(shapely.bounds(shapes)).all(axis=1)]):
            raise InputError(_undefined(lost, grid.crs))
        return repaired(shapes)[0]


def read_zones(source: Source, level: ZoneLevel) -> Zones:
    if level.x or level.y:
        raise InputError(
            f"zones are polygons, and {source.name} is a table; a census goes in `census`"
        )
    id_columns = level.id or ["id"]
    if source.is_raster:
        table, shapes, crs = outlines(source, level, id_columns[0], MOST_POLYGONS)
    else:
        columns = [*(level.id or []), *filter(None, [level.label])]
        table, shapes, crs = read_features(source, level, columns, MOST_POLYGONS)
        if not level.id:
            raise InputError(f"`id` is required: {source.name} has {listing(table.names, 30)}")
    row_ids = ids_in(table, id_columns, level.id_pattern)
    if len(blank := table.frame.index[row_ids == ""]):
        raise InputError(f"features {listing(blank)} of {source.name} have no `{id_columns[0]}`")
    shapes, broken = repaired(shapes)
    flat = shapely.get_dimensions(shapes) < 2
    shapes[flat] = None
    ids, first, zone = np.unique(row_ids, return_index=True, return_inverse=True)
    merged, shared = shapes[first], np.flatnonzero(np.bincount(zone)[zone] > 1)
    for at, rows in scan.groups(zone[shared]):
        merged[at] = shapely.union_all(shapes[shared[rows]])
    if len(empty := ids[~(shapely.area(merged) > 0)]):
        raise InputError(
            f"these zones of {source.name} have no polygon with area: {listing(empty)}. "
            "Redraw them, or remove them and their counts."
        )
    if (broken | flat).any():
        mended = np.unique(row_ids[broken | flat])
        say(f"Repaired invalid or empty shapes in {source.name}: {listing(mended)}")
    labels = table.texts(level.label)[first] if level.label else ids
    return Zones(ids, np.where(labels == "", ids, labels), merged, crs, table)


def extent_in(zones: Zones, crs: CRS) -> tuple[Array, float]:
    """The box of each polygon, and their whole area, in the units of a CRS."""
    boxes, area = [], 0.0
    for batch in scan.batches(zones.shapes):
        shapes = zones.in_crs(crs, batch)
        if len(lost := zones.ids[batch][~np.isfinite(shapely.bounds(shapes)).all(axis=1)]):
            raise InputError(_undefined(lost, crs))
        if not crs.is_geographic and (torn := _torn(zones, batch, shapes, crs)):
            raise InputError(
                f"these zones cross the edge of the world in {crs.name}: {listing(torn)}. "
                "Give the grid a `crs` made for their part of the world, or EPSG:4326."
            )
        boxes.append(shapely.bounds(shapely.get_parts(shapes) if crs.is_geographic else shapes))
        area += shapely.area(shapes).sum()
    return np.concatenate(boxes), area


def _torn(zones: Zones, batch: slice, shapes: Array, crs: CRS) -> list[str]:
    """The zones with an edge that a projection stretches from one side of its map to the other."""
    west, _, east, _ = shapely.bounds(shapes).T
    torn = []
    for at in np.flatnonzero((east - west) * crs.axis_info[0].unit_conversion_factor > WORLDWIDE):
        parts = shapely.get_parts(zones.shapes[batch][at])
        rings = shapely.segmentize(shapely.get_exterior_ring(parts), shapely.length(parts) / 16)
        for ring in scan.moved(rings, transformer(zones.crs, crs).transform):
            if abs(np.diff(shapely.get_coordinates(ring)[:, 0])).max() > (east - west)[at] / 2:
                torn.append(zones.ids[batch][at])
                break
    return torn


def around(boxes: Array, crs: CRS) -> Bounds:
    """The box around others. In degrees, it takes the short way over the 180th meridian."""
    west, south, east, north = boxes.T
    if crs.is_geographic:
        turn = 360 * (west < 0)
        if (east + turn).max() - (west + turn).min() < east.max() - west.min() - 1:
            west, east = west + turn, east + turn
    return float(west.min()), float(south.min()), float(east.max()), float(north.max())


def _undefined(ids: Array, crs: CRS) -> str:
    return (
        f"these zones lie where {crs.name} is not defined: {listing(ids)}. "
        "Check their file's CRS, or choose another for the grid."
    )
