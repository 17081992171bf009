import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely

from ecumene.common.problems import InputError
from ecumene.outputs.export.command import export
from ecumene.outputs.export.spreadsheet import Sheet, write_workbook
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


@pytest.mark.parametrize("damage", [np.fliplr, np.negative, np.zeros_like])
def test_a_map_that_reads_back_differently_replaces_nothing(towns, tmp_path, monkeypatch, damage):
    copy, path = rasterio.shutil.copy, exported(towns, "homes", tmp_path / "homes.tif")
    before = path.read_bytes()

    def damaged(draft, *others, **options):
        with rasterio.open(draft, "r+") as file:
            file.write(damage(file.read(1)), 1)
        copy(draft, *others, **options)

    monkeypatch.setattr(rasterio.shutil, "copy", damaged)
    with pytest.raises(InputError, match="came out incomplete"):
        exported(towns, "homes", path)
    assert path.read_bytes() == before


def test_tables_keep_their_rows_ids_and_shapes(towns, tmp_path):
    table = pd.read_csv(exported(towns, "zone_population", tmp_path / "zones.csv"))
    assert table.estimate.sum() == pytest.approx(1600)
    assert table.geom[0].startswith("MULTIPOLYGON")
    table = pd.read_parquet(exported(towns, "zone_population", tmp_path / "zones.parquet"))
    assert set(table.zone_id) == {"0", "1", "2", "3", "east", "west"}
    assert shapely.is_valid(shapely.from_wkb(table.geom)).all()
    about = pyogrio.read_info(exported(towns, "population_cells", tmp_path / "cells.gpkg"))
    assert (about["features"], about["crs"]) == (64, "EPSG:4326")


def test_the_summary_goes_to_a_geopackage_and_any_table_to_a_workbook(towns, tmp_path):
    about = pyogrio.read_info(exported(towns, "zone_summary", tmp_path / "zones.gpkg", 2020))
    assert (about["features"], about["geometry_type"]) == (6, "MultiPolygon")
    assert list(pd.read_csv(exported(towns, "zone_summary", tmp_path / "zones.csv")).whole) == [
        *(300, 100),
        *(25, 75, 75, 225),
    ]
    table = pd.read_excel(exported(towns, "zone_population", tmp_path / "z.xlsx"), dtype=object)
    assert set(table.zone_id) == {"0", "1", "2", "3", "east", "west"} and "geom" not in table
    assert len(pd.read_excel(exported(towns, "runs", tmp_path / "runs.xlsx")))


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = ["=1+1", "007", "#N/A", "1e5", "+cmd", "Zoë\n北京"]
    titles = ["a/b", "A:B", "x" * 40, "x" * 41, "History"]
    write_workbook(tmp_path / "t.xlsx", [Sheet(x, ["=a"], [[*texts, "\a", 7]]) for x in titles])
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["a_b", "2 A_B", "x" * 31, "4 " + "x" * 29, "5 History"]
    assert [cell.value for cell in book.active[2]] == [*texts, "_x0007_", 7]
    assert [cell.data_type for cell in (book.active["A1"], *book.active[2])] == [*"s" * 8, "n"]


def test_a_layer_is_exported_even_if_a_map_has_its_name(towns, tmp_path):
    with rasterio.open(exported(towns, "layer:homes", tmp_path / "homes.tif")) as file:
        assert file.read(1).tolist() == [[1, 1, 3, 3] * 2] * 4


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
        layers={
            "w": project.raster("w.tif", random.uniform(1, 2, (30, 41))),
            "far": {"distance_to": "w"},
        },
        population={"from": "zones", "methods": {"w": {"weight": "w"}}},
    ).run()
    with rasterio.open(exported(project, "w", tmp_path / "w.tif", integer=True)) as file:
        whole = file.read(1)
    assert whole.dtype == np.int32
    assert [part.sum() for part in np.hsplit(whole, [20, 40])] == [60, 987_654_321 + 3, 7]
    assert abs(whole - project.map("w")).max() < 1.1
    summary = project.rows("select whole from zone_summary order by zone_id")
    assert summary == [(3,), (7,), (60,), (987_654_321,)]
    with rasterio.open(exported(project, "far", tmp_path / "far.tif")) as file:
        assert (file.read(1) == 0).all()
    project.raster("w.tif", np.ones((30, 41)))
    with pytest.raises(InputError, match="not been computed since the last load"):
        exported(project.load(), "far", tmp_path / "far.tif")


@pytest.mark.parametrize(
    ("name", "file", "year", "message"),
    [
        ("hmoes", "kept.tif", None, "Did you mean `homes`"),
        ("homes", "kept.tif", 1999, "no map for 1999; it is for 2020"),
        ("layer:hmoes", "kept.tif", None, "no layer named `hmoes`. Did you mean `homes`"),
        ("layer:homes", "kept.tif", 1999, "no layer for 1999"),
        ("zone_summary", "kept.xlsx", 1999, "no rows for 1999; its years are 2020"),
        ("zones", "kept.csv", 2020, "no column `year`"),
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
