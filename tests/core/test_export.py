import duckdb
import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely

from ecumene.common.problems import InputError
from ecumene.outputs.export.command import export
from ecumene.outputs.results import Results
from support import CELL, NORTH, WEST


def exported(project, name, path, year=None, integer=False):
    with Results(project.path) as results:
        export(results, name, path, year, None, integer)
    return path


def test_a_map_is_a_cog_over_the_whole_grid(towns, tmp_path):
    towns.command("export", towns.path, "homes", "-o", tmp_path / "homes.tif")
    with rasterio.open(tmp_path / "homes.tif") as file:
        assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert file.crs.to_epsg() == 3035
        assert (file.res, file.bounds[::3]) == ((CELL, CELL), (WEST, NORTH))
        wanted = np.tile(np.outer([100, 300], [1, 1, 3, 3]).ravel() / 32, (4, 1))
        np.testing.assert_allclose(file.read(1), wanted, rtol=1e-6)


def test_tables_keep_their_rows_ids_and_shapes(towns, tmp_path):
    table = pd.read_csv(exported(towns, "zone_population", tmp_path / "zones.csv"))
    assert table.estimate.sum() == pytest.approx(1600)
    assert table.geom[0].startswith("MULTIPOLYGON")
    table = pd.read_parquet(exported(towns, "zone_population", tmp_path / "zones.parquet"))
    assert set(table.zone_id) == {"0", "1", "2", "3", "east", "west"}
    assert shapely.is_valid(shapely.from_wkb(table.geom)).all()
    about = pyogrio.read_info(exported(towns, "population_cells", tmp_path / "cells.gpkg"))
    assert (about["features"], about["crs"]) == (64, "EPSG:4326")


def test_all_goes_to_one_duckdb_file(towns, tmp_path):
    with duckdb.connect(exported(towns, "all", tmp_path / "all.duckdb")) as file:
        names = {name for (name,) in file.sql("show tables").fetchall()}
        assert {"maps", "metrics", "runs", "population_cells"} < names
        query = "select value from metrics where model = 'area' and metric = 'mae_pct'"
        assert file.sql(query).fetchall() == [(pytest.approx(50),)]


def test_whole_people_keep_each_zones_total(new_project, tmp_path):
    project, random = new_project("whole_people"), np.random.default_rng(0)
    inner = shapely.box(30.1, 0.1, 30.2, 0.2)
    zones = {
        "thin": shapely.box(0, 0, 20, 30),
        "vast": shapely.box(20, 0, 40, 30) - inner,
        "inner": inner,
        "speck": shapely.box(40.1, 0.1, 40.2, 0.2),
    }
    project.write(
        grid={"crs": "EPSG:3035", "cell": CELL, "tile": 16},
        zones={"zones": project.zones("zones.gpkg", zones, [60, 987_654_321, 3, 7])},
        layers={"w": project.raster("w.tif", random.uniform(1, 2, (30, 41)))},
        population={"from": "zones", "methods": {"w": {"weight": "w"}}},
    ).run()
    with rasterio.open(exported(project, "w", tmp_path / "w.tif", integer=True)) as file:
        whole = file.read(1)
    assert whole.dtype == np.int32
    assert [part.sum() for part in np.hsplit(whole, [20, 40])] == [60, 987_654_321 + 3, 7]
    assert abs(whole - project.map("w")).max() < 1.1


@pytest.mark.parametrize(
    ("name", "file", "year", "message"),
    [
        ("hmoes", "kept.tif", None, "Did you mean `homes`"),
        ("homes", "kept.tif", 1999, "no map for 1999; it is for 2020"),
        ("homes", "kept.csv", None, "goes to a .tif"),
        ("metrics", "kept.txt", None, "ending in .csv"),
        ("all", "kept.csv", None, "goes to a .duckdb"),
    ],
)
def test_a_refused_export_leaves_the_file_as_it_was(towns, tmp_path, name, file, year, message):
    (tmp_path / file).write_text("mine")
    with pytest.raises(InputError, match=message):
        exported(towns, name, tmp_path / file, year)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
