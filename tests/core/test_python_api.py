"""The Python API, as a notebook uses it."""

import asyncio
import subprocess
import sys

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
import sqlalchemy

import ecumene
from support import CELL, LAEA, NORTH, WEST, in_metres

HALVES = in_metres([shapely.box(0, 0, 4, 4), shapely.box(4, 0, 8, 4)])


def study(people, homes):
    towns = geopandas.GeoDataFrame({"id": ["west", "east"]}, geometry=HALVES, crs=LAEA)
    census = {"data": pd.DataFrame({"id": towns.id, "n": people}), "population": "n", "year": 2020}
    return {
        "name": "notebook",
        "grid": {"like": "homes"},
        "zones": {"towns": {"data": towns, "id": "id", "census": census}},
        "layers": {"homes": {"data": homes, "kind": "extensive"}},
        "population": {"from": "towns", "methods": {"homes": {"weight": "homes"}}},
    }


@pytest.fixture(scope="module")
def homes(new_project):
    project = new_project("notebook")
    project.raster("homes.tif", np.tile([1.0, 1, 3, 3], (4, 2)))
    with rasterio.open(project.folder / "homes.tif") as dataset:
        yield dataset


@pytest.fixture(scope="module")
def results(homes):
    """Those of a first run, still open after a second with other counts within an event loop."""

    async def cell():
        ecumene.run(study([100, 300], homes)).close()

    with ecumene.run(study([1, 2], homes)) as first:
        assert first.map("homes").cells.sum() == pytest.approx(3)
        asyncio.run(cell())
        yield first


def test_tables_with_shapes_are_geodataframes(results):
    zones = results.table("zone_summary").set_index("zone_id")
    assert zones.whole.to_dict() == {"east": 300, "west": 100}
    assert zones.crs == "EPSG:4326" and zones.geometry.name == "geom"
    assert list(zones.to_crs(LAEA).area) == pytest.approx([160_000] * 2)
    assert type(results.table("zone_estimates")) is pd.DataFrame
    assert results.query("select * from zones where false").crs == "EPSG:4326"
    assert results.query("select st_transform(geom, 3035) as shape from zones").crs == LAEA
    assert results.table("population_cells").cell_id.nunique() == 32


def test_queries_take_shapes(results):
    series = geopandas.GeoSeries(HALVES[:1], crs=LAEA)
    for west in series, series.to_crs(4326)[0], shapely.set_srid(HALVES[0], 3035):
        people = results.query("select population_within(%s) as people", west).people[0]
        assert people == pytest.approx(100, rel=1e-4)


def test_a_map_has_an_affine_transform(results):
    cells, grid = results.map("homes")
    assert grid.transform[:6] == (CELL, 0, WEST, 0, -CELL, NORTH)
    assert cells[rasterio.transform.rowcol(grid.transform, WEST + 750, NORTH - 50)] == 28.125


def test_the_engine_reads_and_writes_in_transactions(results):
    pd.DataFrame({"zone_id": ["west"], "beds": [4]}).to_sql("beds", results.engine, index=False)
    with results.engine.connect() as connection:
        connection.execute(sqlalchemy.text("delete from beds"))  # never committed
    query = "select whole / beds as people, geom from zone_summary join beds using (zone_id)"
    assert list(geopandas.read_postgis(query, results.engine).people) == [25]


def test_results_open_by_name_and_go_to_files(results, tmp_path):
    with ecumene.open("notebook") as again:
        assert isinstance(again, ecumene.Results)
        again.export("zone_summary", tmp_path / "people.xlsx")
        again.report(tmp_path / "report.html")
    assert list(pd.read_excel(tmp_path / "people.xlsx").people) == [300, 100]
    assert "counts 400 people in 2 zones" in (tmp_path / "report.html").read_text()


def test_bad_input_raises_one_exception_and_the_results_stand(results, homes):
    for message, call in {
        "negative": lambda: ecumene.run(study([-1, 2], homes)),
        "Did you mean `layers`": lambda: ecumene.run(study([1, 2], homes) | {"layer": {}}),
        "data": lambda: ecumene.run(study([1, 2], [[1, 2]])),
        "absent.yml": lambda: ecumene.run("absent.yml"),
        "not 7": lambda: ecumene.run(7),
        "not in this database": lambda: ecumene.open("absent"),
        "no table named": lambda: results.table("zone"),
        "syntax error": lambda: results.query("selec 1"),
        "needs a polygon": lambda: results.query(
            "select population_within(%s)", shapely.Point(0, 0)
        ),
    }.items():
        with pytest.raises(ecumene.InputError, match=message):
            call()
    assert results.table("zone_summary").whole.sum() == 400


def test_importing_the_package_loads_no_heavy_library():
    script = "import sys, ecumene; print({'pandas', 'geopandas', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_an_export_never_replaces_the_inputs_of_a_dict(new_project, homes):
    project = new_project("in_a_folder")
    (project.folder / "census.csv").write_text("id,n\nwest,1\neast,2\n")
    settings = study([1, 2], homes) | {"name": project.name}
    settings["zones"]["towns"]["census"] = {"file": "census.csv", "population": "n", "year": 2020}
    with ecumene.run(settings, folder=project.folder) as results:
        for name, path in ("zone_summary", project.folder / "census.csv"), ("homes", homes.name):
            with pytest.raises(ecumene.InputError, match="one of the study's inputs"):
                results.export(name, path)


def test_a_bad_query_or_shape_does_not_end_a_snapshot(results):
    bow_tie = in_metres(shapely.Polygon([(0, 0), (4, 4), (4, 0), (0, 4)]))
    shapes = geopandas.GeoSeries([bow_tie, HALVES[0]], crs=LAEA)
    with results.snapshot():
        with pytest.raises(ecumene.InputError):
            results.query("select nonsense")
        people = results.query("select population_within(%s) as people", shapes).people[0]
    assert people == pytest.approx(100, rel=1e-4)
