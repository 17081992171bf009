"""No command destroys an input, another study, a good export or an analyst's column."""

import resource
import shutil
import subprocess
import sys

import numpy as np
import psycopg
import pytest
import rasterio
import shapely

from ecumene.common.problems import InputError
from ecumene.db.connect import connect
from ecumene.db.session import Session
from ecumene.outputs.export.command import export
from ecumene.outputs.results import Results
from ecumene.pipeline import report
from support import Project


@pytest.mark.parametrize("spelling", ["towns.gpkg", "sub/../towns.gpkg", "link.gpkg", "homes.tif"])
def test_an_export_never_replaces_an_input(towns, spelling):
    (towns.folder / "sub").mkdir(exist_ok=True)
    if not (towns.folder / "link.gpkg").exists():
        (towns.folder / "link.gpkg").symlink_to("towns.gpkg")
    path = towns.folder / spelling
    before, name = path.read_bytes(), "homes" if path.suffix == ".tif" else "zones"
    with Results(towns.path) as results, pytest.raises(InputError, match="study's inputs"):
        export(results, name, path, None, None, False)
    assert path.read_bytes() == before


def test_a_report_never_replaces_the_study_file(towns):
    assert "study's inputs" in towns.command("report", towns.path, "-o", towns.path, code=2).stderr


def test_a_second_file_with_the_same_name_is_refused(new_project, two_towns, tmp_path):
    first = two_towns(new_project("twins")).run()
    second = two_towns(Project(tmp_path / "study.yml", "twins"), (1, 2))
    for command in ["run"], ["sql", "select 1"], ["env"], ["report", "-o", tmp_path / "r.html"]:
        done = second.command(command[0], second.path, *command[1:], code=2)
        assert f"came from another file, {first.path}" in done.stderr
    assert first.map("homes").sum() == pytest.approx(400)
    second.command("run", second.path, "--replace")
    with pytest.raises(InputError, match="another file"):
        first.map("homes")
    moved = Project(shutil.move(tmp_path, tmp_path.with_name("moved")) / "study.yml")
    assert moved.map("homes").sum() == pytest.approx(3)


@pytest.fixture(scope="module")
def noisy(new_project):
    project = new_project("noisy")
    return project.write(
        zones={"all": project.zones("all.gpkg", {"all": shapely.box(0, 0, 300, 300)}, [1000])},
        layers={"w": project.raster("w.tif", np.random.default_rng(0).random((300, 300)))},
        population={"from": "all", "methods": {"w": {"weight": "w"}}},
    ).run()


@pytest.mark.parametrize(
    ("name", "file"), [("w", "w.tif"), ("zones", "z.gpkg"), ("all", "a.duckdb")]
)
def test_an_export_that_runs_out_of_room_leaves_the_old_file(noisy, tmp_path, name, file):
    path = tmp_path / file
    with Results(noisy.path) as results:
        export(results, name, path, None, None, False)
    good = path.read_bytes()
    room = int(0.9 * len(good))  # a limit on file size fails writes as a full disk does
    done = subprocess.run(
        [sys.executable, "-m", "ecumene", "export", noisy.path, name, "-o", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert "Check that the disk has room" in done.stderr
    assert (done.returncode, path.read_bytes()) == (2, good)


def test_a_changed_column_stops_publishing(noisy):
    published = "select max(published_at) from runs"
    before = noisy.value(published)
    noisy.rows("alter table population_ledger add mine text; update population_ledger set mine = 1")
    noisy.rows("alter table population_ledger rename placed to put")
    noisy.rows("alter table population_ledger alter census type integer")
    with pytest.raises(InputError, match=r"`census` is integer.*`put` is not.*`mine` is not"):
        noisy.run()
    assert noisy.value(published) == before
    assert noisy.value("select mine from population_ledger") == "1"


@pytest.mark.parametrize("value, held", [("16.25", 410), ("NaN", 394)])
def test_the_report_finds_a_map_that_was_edited(new_project, two_towns, value, held):
    study = two_towns(new_project("edited_map")).run()
    edit = "update maps set rast = st_setvalue(rast, 1, 1, %s::float8) where map = 'area'"
    study.rows(edit, value)
    with Results(study.path) as results:
        assert f"holds {held} people, not the 400" in report(results)


def test_the_results_schema_alone_can_be_read(new_project, two_towns, tmp_path):
    study = two_towns(new_project("restored")).run()
    study.rows("drop schema restored__raw, restored__work cascade")
    assert study.command("sql", study.path, "select count(*) from zones").stdout == "count\n6\n"
    with Results(study.path) as results:
        export(results, "homes", tmp_path / "homes.tif", None, None, False)
        assert "Everyone was placed" in report(results)
        with pytest.raises(InputError, match="restored__raw, which is not in this database"):
            export(results, "homes", tmp_path / "homes.tif", None, None, True)
    assert study.run().value("select count(*) from runs") == 2


def test_a_full_refresh_loads_every_file_again(new_project, two_towns):
    study = two_towns(new_project("refreshed")).load()
    study.rows("delete from tiles")
    assert study.run(full_refresh=True).layer("homes").sum() == 64


def test_readers_cannot_keep_a_run_out(towns, database):
    url, readers = database.url("ecumene_reader"), []
    try:
        with pytest.raises(psycopg.OperationalError, match="too many connections for role"):
            readers += (psycopg.connect(url, autocommit=True) for _ in range(100))
        assert towns.value("select count(*) from zones") == 6
        readers[0].execute("set default_transaction_read_only = off")
        for statement in "create temp table t ()", "select pg_advisory_lock(1)":
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                readers[0].execute(statement)
    finally:
        for reader in readers:
            reader.close()


def test_whole_groups_add_up_in_every_cell_and_zone(new_project, tmp_path):
    project, inner = new_project("whole_groups"), shapely.box(30.1, 0.1, 30.2, 0.2)
    zones = {"a": shapely.box(0, 0, 20, 30), "b": shapely.box(20, 0, 40, 30) - inner, "c": inner}
    (project.folder / "c.csv").write_text("id,x,y,z\na,101,250,7\nb,3000,0,1234\nc,0,9,2\n")
    census = {"file": "c.csv", "population": ["x", "y", "z"], "year": 2020}
    project.write(
        grid={"crs": "EPSG:3035", "cell": 100, "tile": 16},
        zones={"zones": project.zones("zones.gpkg", zones) | {"census": census}},
        layers={"w": project.raster("w.tif", np.random.default_rng(0).random((30, 40)))},
        population={"from": "zones", "methods": {"w": {"weight": "w"}}},
    ).run()
    maps = []
    for name in "w", "w:x", "w:y", "w:z":
        with Results(project.path) as results:
            export(results, name, tmp_path / "w.tif", None, None, True)
        with rasterio.open(tmp_path / "w.tif") as file:
            maps.append(file.read(1))
    whole, *parts = maps
    assert (sum(parts) == whole).all()
    assert np.min(parts) == 0
    assert [[half.sum() for half in np.hsplit(x, 2)] for x in parts] == [
        [101, 3000],
        [250, 9],
        [7, 1236],
    ]
    assert parts[1][0, 30] == 9


def test_an_upgrade_fits_every_model_again(towns, database, monkeypatch):
    fits = []
    with (
        connect(database.url(), "towns__raw") as connection,
        connection.transaction(force_rollback=True),
    ):
        for version in "old", "old", "new":
            monkeypatch.setattr("ecumene.db.fits.code_version", lambda v=version: v)
            Session(connection).fits.fitted("step", {}, [], lambda v=version: fits.append(v) or b"")
    assert fits == ["old", "new"]
