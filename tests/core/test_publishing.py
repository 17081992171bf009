"""Results change in one transaction, only when they balance, and under analysts' own objects."""

import hashlib

import pytest

from ecumene.common.problems import EcumeneError, InputError
from ecumene.db.connect import connect
from ecumene.db.schemas import FORMAT_VERSION

TOTAL = "select sum(population) from population_cells where method = 'homes'"


@pytest.fixture(scope="module")
def study(new_project, two_towns):
    return two_towns(new_project("republished")).run()


def test_a_rebuild_keeps_views_and_grants_and_readers_see_one_run(study, two_towns, database):
    two_towns(study).run()
    study.rows(
        "create view mine as select placed from zone_population "
        "join population_ledger using (method, year, zone_id)"
    )
    study.rows("grant select on metrics, population_ledger to public")
    with connect(database.url(), study.name) as reader, reader.transaction():
        reader.execute("set transaction isolation level repeatable read")
        assert reader.execute(TOTAL).fetchall() == [(pytest.approx(400),)]
        only = {"from": "towns", "methods": {"homes": {"weight": "homes"}}}
        two_towns(study, (200, 300), population=only).run()  # waits for no reader
        assert reader.execute(TOTAL).fetchall() == [(pytest.approx(400),)]
        assert reader.execute("select count(*) from population_accuracy").fetchall() == [(2,)]
    assert study.value("select sum(placed) from mine") == pytest.approx(500)
    assert study.rows("select distinct map from maps") == [("homes",)]
    assert study.value("select count(*) from metrics") == 0
    for relation in "metrics", "population_ledger":
        assert study.value("select has_table_privilege('public', %s, 'select')", relation)


def test_the_planner_has_statistics_of_keys_and_spends_no_time_on_arrays(towns):
    towns.rows("analyze zone_runs")  # as autovacuum does
    query = "select attname from pg_stats where (schemaname, tablename) = (%s, 'zone_runs')"
    found = {x for (x,) in towns.rows(query, f"{towns.name}__raw")}
    assert found == {"grid_id", "level", "tile_x", "tile_y", "zone_id"}


def test_a_map_that_loses_people_is_never_published(study, two_towns):
    two_towns(study).run()
    # Stand in for a fault in the redistribution: two in a million go missing from every cell.
    study.rows(
        "alter function scale_zones rename to sound; "
        f"create function {study.name}__work.scale_zones("
        "t raster[], l text, x integer, y integer, z text[], s integer[], f float8[]"
        ") returns raster language sql as "
        "'select sound(t, l, x, y, z, s, array(select unnest(f) * 0.999998))'"
    )
    before = study.value("select max(published_at) from runs")
    rebuild = "dbt run --full-refresh -s int_population_tiles+"
    try:
        assert "does not balance" in study.shell(rebuild, 1).stdout
        with pytest.raises(EcumeneError, match="balanced_population_ledger"):
            study.run()
    finally:
        study.rows("delete from freshness_of_builds")
    assert study.value(TOTAL) == pytest.approx(400, rel=1e-7)
    assert study.value("select max(published_at) from runs") == before
    assert study.rows("select status from runs order by run_id desc limit 2") == [("failed",)] * 2


def test_part_of_the_graph_is_not_built_on_an_earlier_load(study, two_towns):
    before = study.value(TOTAL)
    two_towns(study, (7, 9))
    assert "must be built first" in study.shell("dbt run --select population_ledger+", 1).stdout
    assert study.value(TOTAL) == before


def test_a_failed_load_leaves_the_last_one_whole(study, two_towns):
    two_towns(study).load()
    homes = study.layer("homes")
    layers = {
        "homes": study.raster("homes.tif", homes * 2),
        "lost": {"file": "missing.tif", "kind": "cover"},
    }
    with pytest.raises(InputError, match=r"missing\.tif"):
        study.write(zones={"towns": {"file": "towns.gpkg", "id": "id"}}, layers=layers).load()
    assert (study.layer("homes") == homes).all()
    assert study.value("select sum(population) from census where level = 'towns'") == 400


def test_an_analysts_table_with_a_results_name_is_not_emptied(new_project, two_towns):
    study = two_towns(new_project("clash")).load()
    study.rows("create table scores as select 7 as mine")
    with pytest.raises(InputError, match=r"clash\.scores was not made by Ecumene"):
        study.run()
    assert study.rows("select * from scores") == [(7,)]
    assert study.value("select to_regclass('clash.maps')") is None


@pytest.mark.parametrize("schema", ["theirs", "theirs__raw", "theirs__work"])
def test_a_schema_that_ecumene_did_not_create_is_left_alone(new_project, two_towns, schema):
    study = two_towns(new_project("theirs"))
    study.rows(f"create schema {schema}; create table {schema}.maps as select 7")
    try:
        with pytest.raises(InputError, match="did not create"):
            study.load()
        assert study.rows(f"select * from {schema}.maps") == [(7,)]
        assert study.value("select count(*) from pg_namespace where nspname ~ '^theirs'") == 1
    finally:
        study.rows(f"drop schema {schema} cascade")


def test_a_later_format_is_refused(new_project, two_towns):
    study = two_towns(new_project("later")).load()
    assert study.value("update format set version = version + 1 returning version") > FORMAT_VERSION
    try:
        with pytest.raises(InputError, match=f"stored in format {FORMAT_VERSION + 1}"):
            study.load()
    finally:
        study.rows("update format set version = %s", FORMAT_VERSION)


def test_runs_record_settings_checksums_and_versions(towns):
    run = towns.frame("select * from runs order by run_id limit 1").iloc[0]
    assert run.status == "succeeded"
    assert run.started_at < run.published_at < run.finished_at
    assert list(run.settings["population"]["methods"]) == ["homes", "area"]
    homes = hashlib.sha256((towns.folder / "homes.tif").read_bytes()).hexdigest()
    assert run.inputs["homes.tif"] == homes
    assert {"ecumene", "dbt-core", "postgis"} < run.versions.keys()
