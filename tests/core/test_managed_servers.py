"""A database as hosting services set them up."""

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from ecumene.db.embedded import ADMIN, OWNER
from support import Project

SETUP = """
create schema extensions;
create extension postgis_raster schema extensions cascade;
grant usage on schema extensions to public;
create publication everything for all tables;
alter database managed set statement_timeout = '200ms';
"""


@pytest.fixture
def managed(database, tmp_path, monkeypatch):
    """PostGIS outside `public`, a short timeout and a publication, reached as a named service."""
    with psycopg.connect(database.url(ADMIN, "postgres"), autocommit=True) as admin:
        admin.execute("drop database if exists managed with (force)")
        admin.execute(f"create database managed owner {OWNER}")
    with psycopg.connect(database.url(ADMIN, "managed")) as admin:
        admin.execute(SETUP)
    login = conninfo_to_dict(database.url(OWNER, "managed")).items()
    (tmp_path / "services").write_text("[maps]\n" + "".join(f"{k}={v}\n" for k, v in login))
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    monkeypatch.setenv("ECUMENE_DATABASE_URL", "service=maps")
    return Project(tmp_path / "study.yml", "managed")


def test_a_study_runs_twice_and_is_read(managed, two_towns, monkeypatch):
    with monkeypatch.context() as theirs:  # settings of the user's own dbt project
        theirs.setenv("DBT_TARGET", "prod")
        theirs.setenv("DBT_EMPTY", "true")
        two_towns(managed).run()
    two_towns(managed, (5, 6))
    everyone = "select round(population_within(st_union(geom))) from zones"
    assert (
        managed.shell(f"dbt run; psql -Atc 'set statement_timeout = 0; {everyone}'").stdout.split()[
            -1
        ]
        == "11"
    )
    slow = managed.command("sql", managed.path, f"select pg_sleep(0.3), ({everyone})")
    assert slow.stdout.split()[-1] == ",11"
