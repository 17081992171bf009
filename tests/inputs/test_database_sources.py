"""Tables, queries and frames as sources: each gives what the same data gives in a file."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from shapely import box

from ecumene.common.home import home
from ecumene.db.connect import connect, database_url
from ecumene.ingest.layers import tiling_of
from ecumene.ingest.levels import read_levels
from ecumene.ingest.loader import Loader
from ecumene.study.schema import Study
from support import LAEA, NORTH, WEST, grid_of, in_metres

TOWNS = in_metres([box(0, 0, 2, 2), box(2, 0, 4, 2)])
COUNTS = np.arange(1, 9).reshape(2, 4)
WEIGHTED = {"population": {"from": "towns", "methods": {"m": {"weight": "it"}}}}


@pytest.fixture
def db(database):
    with connect(database_url(), "own") as connection:
        connection.execute("drop schema if exists own cascade; create schema own")
        connection.execute(
            'create table "Towns" (id bigint, people numeric, geom geometry(polygon, 3035));'
            "create table homes (n real, kind text, lived_in boolean, at geometry)"
        )
        for row in zip([2**53 + 1, 2], [100, 300.5], shapely.to_wkt(TOWNS), strict=True):
            connection.execute(
                'insert into "Towns" values (%s, %s, st_geomfromtext(%s, 3035))', row
            )
        for n, col, lived_in in (2, 0, True), (5, 3, True), (7, 1, False):
            row = n, lived_in, WEST + 100 * col + 50, NORTH - 50
            connection.execute(
                "insert into homes values (%s, '5%%', %s, st_point(%s, %s, 3035))", row
            )
        yield connection


def loaded(sample, db, file, *options):
    """A raster file as raster2pgsql loads it."""
    program = next(home().rglob("bin/raster2pgsql"))
    command = [program, "-s", "3035", *options, sample.folder / file, "own.cells"]
    db.execute(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    return {"table": "own.cells", "kind": "extensive"}


def inputs(loader):
    return loader.store.rows["study"][0][1]


def test_zones_with_their_census_and_a_census_by_query(sample, db):
    own = {"table": 'own."Towns"', "id": "id", "census": {"population": "people", "year": 2020}}
    query = 'select id, people * 2 as people from own."Towns" -- doubled'
    other = own | {"census": own["census"] | {"query": query}}
    census = sample.checked(zones={"towns": own, "other": other}).census
    assert dict(census["towns"][["zone_id", "population"]].values) == {
        "9007199254740993": 100,
        "2": 300.5,
    }
    assert sorted(census["other"].population) == [200, 601]


@pytest.mark.parametrize(
    "keys",
    [
        {"table": "own.homes", "where": {"lived_in": True}},
        {"query": "select n, st_transform(at, 4326)::geography from own.homes where lived_in;"},
        {"query": "select n, st_asewkt(at) from own.homes where lived_in and kind like '5%'"},
        {
            "query": "select n, st_x(at) x, st_y(at) y from own.homes where lived_in",
            **{"x": "x", "y": "y", "crs": LAEA},
        },
    ],
)
def test_points(sample, db, keys):
    assert sample.cells(keys | {"value": "n", "kind": "extensive"})[0].tolist() == [2, 0, 0, 5]


@pytest.mark.parametrize(
    ("dtype", "nodata", "options"),
    [
        ("uint8", 1, ["-t", "1x1"]),
        ("int16", None, ["-t", "3x1"]),
        ("int32", 6, ["-t", "3x3", "-P"]),
        ("float32", np.nan, []),
        ("float64", 2, ["-t", "2x2"]),
    ],
)
def test_rasters_as_raster2pgsql_loads_them(sample, db, dtype, nodata, options):
    file = sample.raster("r.tif", np.array([COUNTS * 9, COUNTS], dtype), nodata=nodata)
    table = loaded(sample, db, "r.tif", *options)
    for use in {}, WEIGHTED, {"grid": {"crs": "EPSG:32631", "cell": 70}}:
        np.testing.assert_array_equal(
            sample.cells(table | {"band": 2}, **use), sample.cells(file | {"band": 2}, **use)
        )


def test_two_rasters_in_one_table_are_refused(sample, db):
    for values, mode in (COUNTS, "-c"), (COUNTS * 2, "-a"):
        sample.raster("r.tif", values * 1.0)
        layer = loaded(sample, db, "r.tif", mode)
    assert "overlap with different values" in sample.refusal(layers={"it": layer})


def test_a_series_of_tables(sample, db):
    for year in 2000, 2010:
        db.execute(f"create view homes_{year} as select n * {year} as n, at from homes")
    layer = {"table": "own.homes_{year}", "value": "n", "kind": "extensive"}
    assert [sample.cells(layer, x).sum() for x in (2000, 2010)] == [28_000, 28_140]


def test_a_changed_row_is_noticed_and_a_new_order_is_not(sample, db):
    seen = []
    for change in "n = n where n = 2", "n = n where n = 5", "n = 3 where n = 2":
        db.execute(f"update homes set {change}")
        layers = {"it": {"table": "own.homes", "kind": "extensive"}}
        seen.append(inputs(sample.checked(layers=layers))["own.homes"])
    assert seen[0] == seen[1] != seen[2]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"table": "own.houses"}, 'relation "own.houses" does not exist'),
        ({"table": "own.homes", "value": "kinds"}, "no column `kinds`. Did you mean `kind`?"),
        ({"table": "own.homes; drop table own.homes"}, "cannot read"),
        ({"query": "delete from own.homes returning *"}, "syntax error"),
        ({"query": "select 1) a; commit; drop table own.homes; select * from (select 1"}, "cannot"),
        ({"query": "select *, nextval('own.numbers') from own.homes"}, "read-only transaction"),
        ({"query": "select at, at as other from own.homes"}, "`geometry: at`"),
        (
            {"query": "select st_setsrid(at, 3035 * lived_in::int) from own.homes"},
            "mixes the SRIDs",
        ),
        ({"query": "select st_setsrid(at, 0) from own.homes"}, "has no CRS"),
        ({"query": "select * from own.homes where false"}, "holds no shapes"),
        ({"table": "own.homes", "file": "homes.gpkg"}, "only one of `file` and `table`"),
    ],
)
def test_faults_are_named_and_nothing_is_changed(sample, db, keys, cause):
    db.execute("create sequence numbers")
    assert cause in sample.refusal(layers={"it": keys | {"kind": "extensive"}})
    assert db.execute("select count(*) from homes").fetchone() == (3,)


def test_a_missing_right_is_named(sample, db):
    db.execute("revoke select on homes from current_user")
    layers = {"it": {"table": "own.homes", "kind": "extensive"}}
    assert "permission denied for table homes" in sample.refusal(layers=layers)


def test_frames_and_open_rasters(sample):
    geopandas = pytest.importorskip("geopandas")
    sample.raster("r.tif", COUNTS * 1.0, nodata=3)
    counts = pd.DataFrame({"people": [1, 2]}, pd.Index(["a", "b"], name="id"))
    shapes = geopandas.GeoDataFrame({"id": ["a", "b"]}, geometry=TOWNS, crs=LAEA)
    census = {"data": counts, "population": "people", "year": 2020}
    with rasterio.MemoryFile((sample.folder / "r.tif").read_bytes()) as file, file.open() as raster:
        study = Study.model_validate(
            {
                "name": "frames",
                "grid": {"like": "it"},
                "zones": {"towns": {"data": shapes, "id": "id", "census": census}},
                "layers": {"it": {"data": raster, "kind": "extensive"}},
            }
        )
        loader, layer = Loader(study, Path(), sample.checked().store), study.layers["it"]
        [(_, cells)] = tiling_of(loader.source(layer), layer).tiles(grid_of(2, 4))
    read_levels(loader)
    assert np.nansum(cells) == 36 - 3
    assert list(loader.census["towns"].population) == [1, 2]
    stored = Study.model_validate(json.loads(study.model_dump_json(by_alias=True)))
    assert stored.zones["towns"].census.origin == "the DataFrame"
    before = loader.source(study.zones["towns"].census).checksums()
    counts.loc["a", "people"] = 5
    assert (
        Loader(study, Path(), loader.store).source(study.zones["towns"].census).checksums()
        != before
    )


def test_a_whole_run_from_tables_follows_their_rows(db, new_project):
    db.execute(
        'create table people as select id, sex, people * share as n from "Towns", '
        "(values ('f', 0.75), ('m', 0.25)) as shares (sex, share)"
    )
    census = {"table": "own.people", "population": "n", "groups_from": "sex", "year": 2020}
    homes = {"table": "own.homes", "value": "n"}
    project = new_project("from_tables").write(
        zones={"towns": {"table": 'own."Towns"', "id": "id", "census": census}},
        layers={"it": homes | {"kind": "extensive", "where": {"lived_in": True}}},
        **WEIGHTED,
    )
    assert project.run().map("m")[0].tolist() == [100, 0, 0, 300.5]
    query = "select sum(placed) from group_ledger where group_name = 'f'"
    assert project.value(query) == pytest.approx(0.75 * 400.5)
    db.execute("update homes set lived_in = true")
    assert project.load().layer("it")[0].tolist() == [2, 7, 0, 5]
