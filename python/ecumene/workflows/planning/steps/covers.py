"""What both searches need: shapes in cell coordinates, and the cells that they cover."""

from collections.abc import Sequence

import numpy as np
import shapely

from ecumene.db.session import Rows, Session
from ecumene.geo import scan
from ecumene.geo.grid import STUDY_GRID, Array, Tile
from ecumene.geo.shapes import repaired
from ecumene.geo.zone_runs import index_zones, polygons_of
from ecumene.ingest.indexing import REACH_GRID
from ecumene.ingest.zones.shapes import LONLAT

LAND, PLANNED = ":land", ":planned"  # as no level's name can be

# A row of `zone_cover` as the arguments of `scan.covered_cells`.
COVER = "starts, lengths, edge_cells, coalesce(people_shares, area_shares)"


def cover(session: Session, planned: str, key: str) -> Rows:
    """Rows like those of `zone_cover`, for each `shape` of a relation. `key` names its ids."""
    rows = session.rows(f"select {key}::text, st_asbinary(shape) from {planned} order by 1")
    ids, shapes = np.array([name for name, _ in rows], object), _shapes([wkb for _, wkb in rows])
    land = mapped_land(session)
    levels = {LAND: (np.arange(len(land)), land), PLANNED: (ids, shapes)}
    for band in index_zones(levels, session.grid, LAND, levels):
        yield from ((STUDY_GRID, *row) for row in band.zone_cover if row[0] == PLANNED)


def mapped_land(session: Session) -> Array:
    """The land that the map covers, as a polygon for each tile."""
    rows = session.rows(
        "select tile_x, tile_y, st_asbinary(outline) from land where grid_id = %s order by 2, 1",
        STUDY_GRID,
    )
    whole = [shapely.box(*session.grid.window(Tile(x, y)).bounds) for x, y, _ in rows]
    outlines = _shapes([wkb for *_, wkb in rows])
    return polygons_of(np.where(shapely.is_missing(outlines), np.array(whole), outlines))


def level_shapes(session: Session, level: str) -> tuple[list[str], Array]:
    """A level's ids and shapes. Zones that lie in the same tiles come together."""
    rows = session.rows(
        "select zone_id, st_asbinary(geom) from zones where level = %s "
        "order by tile_y, tile_x, zone_id",
        level,
    )
    shapes = scan.in_cells(_shapes([wkb for _, wkb in rows]), LONLAT, session.grid)
    return [zone for zone, _ in rows], repaired(shapes)[0]


def overlaps(session: Session, level: str) -> bool:
    """Whether a level's zones overlap. Their union is then indexed too, on a copy of the grid."""
    query = "select from zone_cover where (grid_id, level) = (%s, %s) limit 1"
    return bool(session.rows(query, REACH_GRID, level))


def as_geometry(shapes: Array) -> Array:
    """Shapes in longitude and latitude, as the values of a `geometry` column."""
    return shapely.to_wkb(shapely.set_srid(shapes, 4326), include_srid=True)


def _shapes(wkb: Sequence[bytes | None]) -> Array:
    return shapely.from_wkb(np.array(wkb, object))
