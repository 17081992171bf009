"""Land without data is not taken for empty land, and nor is a pond taken for a lake."""

from dataclasses import replace

import numpy as np
import psycopg
import pytest
from shapely import box

from ecumene.demo.files import write_shapes
from ecumene.outputs.results import Results
from ecumene.pipeline import report
from support import LAEA, grid_of, in_metres

SHAPE = 10, 40


@pytest.fixture(scope="module")
def study(new_project):
    """Two zones of 200 cells, with 2,000 people each. The ward `over` reaches past them."""
    project = new_project("unknown_land")
    zones = {"west": box(0, 0, 20, 10), "east": box(20, 0, 40, 10)}
    wards = {"a": box(0, 0, 20, 10), "b": box(20, 0, 30, 10.1), "over": box(30, 0, 40, 14)}
    clouded = np.ones(SHAPE)
    clouded[:, 5:20] = np.nan
    fine = replace(grid_of(40, 6), cell_width=25, cell_height=25)
    pond = in_metres([box(0.5, 0.5, 0.52, 0.52), box(1, 0, 1.5, 1)])
    write_shapes(project.folder / "ponds.gpkg", LAEA, pond, {})
    layers = {
        "strip": project.raster("strip.tif", np.full((10, 1), 3.0)),
        "cut": project.raster("cut.tif", np.ones((40, 6)), "cover", fine),
        "tall": project.raster("tall.tif", np.full((14, 40), 5.0), "intensive"),
        "clouded": project.raster("clouded.tif", clouded, "intensive") | {"missing": "unknown"},
        "sparse": project.raster("sparse.tif", clouded),
        "volume": {"volume_of": {"fraction": "cut", "height": "tall"}},
        "ponds": {"file": "ponds.gpkg", "kind": "cover"},
    }
    methods = {name: {"weight": name} for name in ("strip", "cut", "clouded", "sparse", "volume")}
    methods |= {"masked": {"mask": "strip"}, "dry": {"exclude": "ponds"}}
    methods |= {"cut_mask": {"mask": "cut"}, "beside": {"exclude": "cut"}}
    methods["blend"] = {"blend": ["strip", "sparse"]}
    return project.write(
        grid={"crs": LAEA, "cell": 100, "tile": 8},
        zones={
            "zones": project.zones("zones.gpkg", zones, [2000, 2000]),
            "wards": project.zones("wards.gpkg", wards, [2000, 1000, 9000]),
        },
        layers=layers,
        population={"from": "zones", "validate_on": "wards", "methods": methods},
    ).run()


def unknown(study, method):
    query = "select unknown_pct from population_ledger where method = %s order by zone_id desc"
    return [share for (share,) in study.rows(query, method)]


@pytest.mark.parametrize(
    ("method", "shares"),
    [
        ("strip", [95, 100]),
        ("masked", [95, 100]),
        ("cut", [92.5, 100]),
        ("cut_mask", [92.5, 100]),
        ("volume", [92.5, 100]),
        ("clouded", [75, 0]),
    ],
)
def test_even_weights_give_an_even_map(study, method, shares):
    np.testing.assert_allclose(study.map(method)[:10], 10, rtol=1e-5)
    assert unknown(study, method) == pytest.approx(shares, abs=1e-3)


def test_nodata_in_a_file_without_zeros_is_empty_land(study):
    assert study.map("sparse")[0, :20] == pytest.approx([40] * 5 + [0] * 15)
    assert unknown(study, "sparse") == [0, 0]
    assert unknown(study, "blend") == pytest.approx([47.5, 50], abs=1e-3)


def test_an_excluded_cover_takes_only_its_share_of_a_cell(study):
    people = study.map("dry")[0, :3]
    assert people / people[2] == pytest.approx([1 - 0.0004, 0.5, 1], rel=1e-5)


def test_land_beyond_an_excluded_raster_is_kept(study):
    people = study.map("beside")[0]
    assert people[0] == 0
    assert people[2:20] == pytest.approx(people[19]) and people[19] > 10


def test_a_validation_zone_beyond_the_source_zones_is_named_and_not_scored(study):
    assert study.rows("select zone_id, outside_pct from population_unscored") == [
        ("over", pytest.approx(100 * 4 / 14))
    ]
    query = "select zones, mae_pct from population_accuracy where method = 'strip'"
    assert study.rows(query) == [(2, pytest.approx(0, abs=1e-3))]
    with Results(study.path) as results:
        page = report(results)
    assert "left out of the scores: over" in page
    assert "where its weight or mask is unknown" in page


def within(study, shape):
    placed = f"st_setsrid(st_translate('{shape}'::geometry, 4000000, 2999000), 3035)"
    return study.value(f"select population_within({placed}, 'strip')")


def test_population_within_takes_curves_and_overlapping_parts(study):
    circle = "CURVEPOLYGON(CIRCULARSTRING(600 500, 1400 500, 600 500))"
    assert within(study, circle) == pytest.approx(10 * np.pi * 16, rel=1e-4)
    parts = "((0 0, 200 0, 200 100, 0 100, 0 0)), ((100 0, 300 0, 300 100, 100 100, 100 0))"
    assert within(study, f"MULTIPOLYGON({parts})") == pytest.approx(30, rel=1e-5)
    assert within(study, "POLYGON((0 0, 200 200, 200 0, 0 200, 0 0))") == pytest.approx(
        20, rel=1e-5
    )


@pytest.mark.parametrize(("true", "stated"), [(3035, 4326), (4326, 3035)])
def test_population_within_refuses_coordinates_of_another_srid(study, true, stated):
    shape = f"st_setsrid(st_transform(geom, {true}), {stated})"
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="cannot be in SRID"):
        study.rows(f"select population_within({shape}) from zones")
