import numpy as np
import pytest
from pyproj import CRS

from ecumene.geo.grid import Grid
from ecumene.workflows.urbanisation.methods.classify import classify
from ecumene.workflows.urbanisation.plan import kilometre_grid

PEOPLE = {".": 0, "~": 0, "l": 50, "r": 300, "s": 900, "d": 2500, "C": 10_000}


def classes(*rows, built=0.0):
    """Classify a drawing, in which `~` is water."""
    marks = np.array([list(row) for row in rows])
    people = np.vectorize(PEOPLE.get)(marks).astype(float)
    return classify(people, np.zeros(marks.shape) + built, 1.0 * (marks != "~"))[0].tolist()


def test_each_class_starts_at_its_thresholds():
    assert classes("~.l.r.rr.sss...dd.CCCCC") == [
        [10, 11, 12, 11, 12, 11, 13, 13, 11, 22, 22, 22, 11, 11, 11, 23, 23, 11, *[30] * 5]
    ]
    assert classes("r" * 17) == [[21] * 17]
    assert classes("r" * 16) == [[13] * 16]


def test_corners_join_suburbs_but_not_dense_clusters():
    assert classes("d.", ".d") == [[22, 11], [11, 22]]
    assert classes("r.", ".r") == [[13, 11], [11, 13]]


def test_a_semi_dense_cluster_near_a_dense_one_is_dropped_whole():
    assert classes("dd.sss")[0][3:] == [13] * 3
    assert classes("dd..sss")[0][4:] == [22] * 3


def test_built_land_joins_a_centre_without_people():
    assert classes("CCC.CC", built=[0, 0, 0, 0.1996, 0, 0]) == [[30] * 6]
    assert classes("CCC.CC", built=[0, 0, 0, 0.1994, 0, 0]) == [[23, 23, 23, 11, 23, 23]]


def test_density_is_per_km2_of_land():
    people, built = np.array([[30.0, 0, 30]]), np.zeros((1, 3))
    assert classify(people, built, np.array([[0.6, 0.49, 0.61]]))[0].tolist() == [[12, 10, 11]]


def test_a_countryside_beyond_the_map_of_land_is_no_city():
    people, nothing = np.full((40, 40), 60.0), np.zeros((40, 40))
    assert (classify(people, nothing + 0.01, land=nothing)[0] == 12).all()


def test_smoothing_fills_a_bay_of_land_but_not_of_water():
    assert classes("CCC.", "C...", "CCC.")[1] == [30, 30, 30, 11]
    assert classes("CCC.", "C~~.", "CCC.")[1] == [30, 10, 10, 11]


@pytest.mark.parametrize(("length", "code"), [(14, 30), (15, 10)])
def test_holes_under_15_cells_are_filled(length, code):
    wall = "C" * (length + 2)
    assert classes(wall, f"C{'~' * length}C", wall)[1][1:-1] == [code] * length


@pytest.mark.parametrize(
    ("crs", "west", "north", "cell", "expected"),
    [
        (3035, 4_000_300, 3_000_000, 100, ("Lambert Azimuthal Equal Area", 4_000_000)),
        (3035, 4_000_250, 3_000_000, 1000, ("Lambert Azimuthal Equal Area", 4_000_250)),
        (32630, 500_000, 4_000_000, 100, ("Transverse Mercator", 500_000)),
        (3857, 0, 7_000_000, 100, ("Mollweide", 0)),
        (4326, 0, 50, 0.01, ("Mollweide", 0)),
    ],
)
def test_the_kilometre_grid_keeps_the_crs_only_if_it_keeps_areas(crs, west, north, cell, expected):
    grid = kilometre_grid(Grid(CRS(crs).to_wkt(), west, north, cell, cell, 50, 50))
    assert (grid.crs.coordinate_operation.method_name, grid.west) == expected
    assert grid.cell_width == grid.cell_height == 1000


def test_the_kilometre_grid_stays_small_across_the_180th_meridian():
    grid = kilometre_grid(Grid(CRS(4326).to_wkt(), 179.5, -17, 0.01, 0.01, 100, 100))
    assert 105 < grid.width < 115


def test_level_1_has_its_own_rule():
    """A semi-dense cluster of under 5,000 people is rural, and one of more is urban."""
    people = np.zeros((3, 12))
    people[1, :3], people[1, 6:] = 1000, 1000
    level_2, level_1 = classify(people, np.zeros_like(people), np.ones_like(people))
    assert (level_2[1, [0, 6]].tolist(), level_1[1, [0, 6]].tolist()) == ([22, 22], [1, 2])
