"""A level of zones, read and made valid."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from pyproj import CRS

from ecumene.errors import InputError, listing
from ecumene.grid import Array, Bounds, Grid, same_crs, transformer
from ecumene.progress import say
from ecumene.readers.features import read_features, repaired
from ecumene.readers.tables import Table
from ecumene.regrid.scan import groups, in_cells
from ecumene.study.sources import ZoneLevel

LONLAT = CRS.from_epsg(4326)


class Zones(NamedTuple):
    """One valid polygon or multipolygon for each id, in order of id."""

    ids: Array
    labels: Array
    shapes: Array
    crs: CRS
    table: Table  # the file's own rows

    def in_crs(self, crs: CRS) -> Array:
        if same_crs(crs, self.crs):
            return self.shapes
        return shapely.transform(
            self.shapes, transformer(self.crs, crs).transform, interleaved=False
        )

    def on(self, grid: Grid) -> Array:
        """The shapes in a grid's cell coordinates."""
        return repaired(in_cells(self.shapes, self.crs, grid))[0]


def read_zones(path: Path, level: ZoneLevel) -> Zones:
    table, shapes, crs = read_features(path, level, [level.id])
    row_ids = table.texts(level.id)
    if len(blank := table.frame.index[row_ids == ""]):
        raise InputError(f"features {listing(blank)} of {path.name} have no `{level.id}`")
    shapes, broken = repaired(shapes)
    shapes[shapely.get_dimensions(shapes) < 2] = None
    ids, first, zone = np.unique(row_ids, return_index=True, return_inverse=True)
    merged = shapes[first]
    for at, rows in groups(zone):
        if len(rows) > 1:
            merged[at] = shapely.union_all(shapes[rows])
    if len(empty := ids[~(shapely.area(merged) > 0)]):
        raise InputError(f"these zones of {path.name} have no polygon with area: {listing(empty)}")
    if broken.any():
        say(f"Repaired invalid shapes in {path.name}: {listing(np.unique(row_ids[broken]))}")
    labels = table.texts(level.label)[first] if level.label else ids
    return Zones(ids, np.where(labels == "", ids, labels), merged, crs, table)


def bounds_in(levels: list[Zones], crs: CRS) -> Bounds:
    """The box around all zones. In degrees, it takes the short way over the 180th meridian."""
    boxes = np.concatenate([shapely.bounds(shapely.get_parts(x.in_crs(crs))) for x in levels])
    if not np.isfinite(boxes).all():
        raise InputError(f"some zones lie where {crs.name} is not defined; choose another `crs`")
    west, south, east, north = boxes.T
    if crs.is_geographic:
        turn = 360 * (west < 0)
        if (east + turn).max() - (west + turn).min() < east.max() - west.min() - 1:
            west, east = west + turn, east + turn
    return west.min(), south.min(), east.max(), north.max()
