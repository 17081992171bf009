"""Zones that make other tools lose or move people, from files to published results."""

import numpy as np
import pytest
import shapely
from shapely import box

from ecumene.demo.files import write_shapes
from support import LAEA, in_metres

BOW_TIE = shapely.Polygon([(0, 4), (8, 8), (8, 4), (0, 8)])
ZONES = [
    ("01001", box(0, 0, 2, 2), 500),  # weights of 0
    ("1001", box(2, 0, 4, 2), 500),  # no weights
    ("NA", box(4.0, 0, 4.2, 0.2), 10),
    ("1E5", box(4.3, 0, 4.4, 0.2), 20),
    ("1.10", box(4.7, 0.7, 4.9, 0.9), 30),
    ("1.1", box(5, 0, 6, 1), 80),
    ("1.1", box(7, 0, 8, 1), 80),
    ("left bank", box(0, 2, 3, 3), 200),
    ("right bank", shapely.force_3d(box(3, 2, 6, 3), 9), 600),
    ("vast", box(0, 3, 4, 4), 6e9),
    ("bow tie", BOW_TIE, 1600),
]


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project("odd_zones")
    ids, shapes, people = zip(*ZONES, strict=True)
    write_shapes(project.folder / "zones.gpkg", LAEA, in_metres(shapes), {"id": ids})
    rows = "".join(f"{x},{n:.0f}\n" for x, n in dict(zip(ids, people, strict=True)).items())
    (project.folder / "census.csv").write_text("id,people\n" + rows)
    weights, water = np.ones((8, 8), np.int32), np.zeros((8, 8))
    weights[:2, :2], weights[:2, 2:4], weights[3, :4] = 0, 2**31 - 1, 2_000_000_000
    water[2, 2:5] = 1
    census = {"file": "census.csv", "population": "people", "year": 2020}
    project.write(
        grid={"like": "weights", "tile": 4},
        zones={"zones": {"file": "zones.gpkg", "id": "id", "census": census}},
        layers={
            "weights": project.raster("weights.tif", weights, nodata=2**31 - 1)
            | {"missing": "empty"},
            "water": project.raster("water.tif", water, "cover"),
        },
        population={"from": "zones", "methods": {"dry": {"weight": "weights", "exclude": "water"}}},
    ).run()
    project.cells = project.map("dry")
    rows = project.rows("select zone_id, placed, fallback from population_ledger")
    project.ledger = {zone: (pytest.approx(placed), why) for zone, placed, why in rows}
    assert len(rows) == len(project.ledger)
    return project


def test_a_zone_whose_weights_are_zero_or_nodata_is_filled_by_area(project):
    np.testing.assert_allclose(project.cells[:2, :4], 125)
    assert project.ledger["01001"] == project.ledger["1001"] == (500, "area")


def test_three_zones_in_one_cell_share_it_and_keep_their_rows(project):
    assert project.cells[0, 4] == pytest.approx(60)
    found = [project.ledger[zone] for zone in ("NA", "1E5", "1.10")]
    assert found == [(10, "point"), (20, "point"), (30, "point")]


def test_ids_that_look_like_numbers_or_blanks_stay_distinct_text(project):
    assert set(project.ledger) == {zone for zone, _, _ in ZONES}


def test_polygons_with_one_id_are_one_zone_counted_once(project):
    np.testing.assert_allclose(project.cells[0, 5:], [40, 0, 40])


def test_a_bow_tie_keeps_both_lobes(project):
    assert project.cells[4:, :4].sum() == project.cells[4:, 4:].sum() == pytest.approx(800)


def test_sums_above_two_to_the_31st_do_not_overflow(project):
    np.testing.assert_allclose(project.cells[3, :4], 1.5e9)
    query = (
        "select sum(total) from tiles, zone_sums(rast, 'study', 'zones', tile_x, tile_y) "
        "where (layer_id, zone_id) = ('weights', 'vast')"
    )
    assert project.value(query) == 8e9


def test_water_across_a_border_moves_nobody_to_the_other_side(project):
    np.testing.assert_allclose(project.cells[2, :6], [100, 100, 0, 0, 0, 600])


@pytest.fixture(scope="module")
def islands(new_project):
    """One island on the 180th meridian, and two that lie thousands of kilometres from it."""
    project = new_project("islands")
    shapes = [
        shapely.Polygon([(179.9, -17), (-179.9, -17), (-179.9, -16.9), (179.9, -16.9)]),
        box(-150.1, -17.6, -150, -17.5),
        box(166.9, -0.6, 167, -0.5),
    ]
    columns = {"id": ["split", "east", "west"], "people": [2000, 300, 40]}
    write_shapes(project.folder / "islands.gpkg", "EPSG:4326", shapes, columns)
    (project.folder / "homes.csv").write_text(
        "x,y,n\n179.95,-16.95,1\n-179.95,-16.95,3\n-150.05,-17.55,1\n166.95,-0.55,1\n"
    )
    census = {"population": "people", "year": 2020}
    homes = {"file": "homes.csv", "x": "x", "y": "y", "crs": "EPSG:4326", "value": "n", "cell": 0}
    return project.write(
        grid={"crs": "EPSG:4326", "cell": 0.001},
        zones={"islands": {"file": "islands.gpkg", "id": "id", "census": census}},
        layers={"homes": homes | {"kind": "extensive"}},
        population={"from": "islands", "methods": {"area": {}, "homes": {"weight": "homes"}}},
    ).run()


def test_zones_across_the_180th_meridian_keep_their_people_on_each_side(islands):
    query = "select population_within(st_makeenvelope(%s, -18, %s, -16, 4326), %s)"
    found = [
        islands.value(query, west, west + 1, method)
        for method in ("area", "homes")
        for west in (179, -180, -151)
    ]
    assert found == pytest.approx([1000, 1000, 300, 500, 1500, 300], rel=1e-5)


def test_far_apart_islands_store_only_their_own_tiles(islands):
    assert islands.rows("select width, height from grids") == [(43_100, 17_100)]
    for table in "tiles", "cell_areas", "zone_runs", "maps":
        assert islands.value(f"select count(distinct (tile_x, tile_y)) from {table}") <= 12
