"""`population_within` finds a polygon's cells on any grid. Each grid is put in and rolled back."""

import pytest
from pyproj import CRS

from ecumene.db.connect import connect, database_url, scalar
from ecumene.db.schemas import Schemas

ON_THE_MERIDIAN = "+proj=laea +lat_0=-17 +lon_0=180 +ellps=WGS84"
# The CRS, its SRID, and the west, north and side of 100 × 100 cells.
GRIDS = {
    "local, over the 180th meridian": (ON_THE_MERIDIAN, 0, -50_000, 50_000, 1000),
    "UTM, over it": ("EPSG:32760", 32760, 770_000, 8_170_000, 1000),
    "degrees, past 180": ("EPSG:4326", 4326, 179.5, -16.5, 0.01),
    "degrees, past -180": ("EPSG:4326", 4326, -180.5, -16.5, 0.01),
    "a continent": ("EPSG:5070", 5070, -2_000_000, 4_000_000, 40_000),
    "around the pole": ("EPSG:6931", 6931, -3_000_000, 3_000_000, 60_000),
    "partly off Mollweide's world": ("ESRI:54009", 54009, 12_000_000, -1_000_000, 60_000),
}
REPLACE = """
update grids set
    wkt = %(wkt)s, srid = %(srid)s, is_geographic = %(srid)s = 4326, west = %(west)s,
    north = %(north)s, cell_width = %(cell)s, cell_height = %(cell)s, width = 100, height = 100;
"""
OUTLINE = """
update grids set geom = unbroken_outline(
    st_makeenvelope(west, north - 100 * cell_height, west + 100 * cell_width, north), srid, wkt
)
"""


def cells_in(project, grid, *shapes):
    crs, srid, west, north, cell = GRIDS[grid]
    keys = {"wkt": CRS(crs).to_wkt(), "srid": srid, "west": west, "north": north, "cell": cell}
    query = "select st_area(st_intersection(ecumene_in_cells({}), st_makeenvelope(0, 0, 100, 100)))"
    with (
        connect(database_url(), *Schemas.of(project.name)) as x,
        x.transaction(force_rollback=True),
    ):
        x.execute(REPLACE, keys)
        x.execute(OUTLINE)
        return [scalar(x, query.format(shape)) for shape in shapes]


@pytest.mark.parametrize("grid", list(GRIDS)[:-1])
def test_the_world_holds_every_cell(towns, grid):
    [cells] = cells_in(towns, grid, "st_makeenvelope(-180, -90, 180, 90, 4326)")
    assert cells == pytest.approx(100 * 100, abs=0.2)


@pytest.mark.parametrize("grid", [*list(GRIDS)[:4], "partly off Mollweide's world"])
def test_a_circle_on_the_180th_meridian_is_as_large_as_one_beside_it(towns, grid):
    beside, *on = cells_in(
        towns,
        grid,
        "st_buffer(st_point(179.8, -17, 4326)::geography, 5000)::geometry",
        "st_buffer(st_point(179.99, -17, 4326)::geography, 5000)::geometry",
        "st_buffer(st_transform(st_point(179.99, -17, 4326), 32760), 5000)",
    )
    # Mollweide has the part beyond the meridian at the other end of its map.
    share = 0.634 if "Mollweide" in grid else 1
    assert beside > 0
    assert on == pytest.approx([share * beside] * 2, rel=0.01)


def test_a_box_around_nearly_the_whole_world_is_not_taken_the_short_way(towns):
    query = "select population_within(st_makeenvelope(-179, -89, 179, 89, 4326))"
    assert towns.value(query) == pytest.approx(400)
