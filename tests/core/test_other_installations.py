"""A built wheel, run outside the checkout on a server of the user's own; and the compose file."""

import json
import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest

ROOT = Path(__file__).parents[2]
DEBIAN = Path("/usr/lib/postgresql/15/bin")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def own_server():
    """PostgreSQL 15 with PostGIS 3.3, prepared as the compose file prepares its own."""
    if not Path("/usr/share/postgresql/15/extension/postgis_raster.control").exists():
        pytest.skip("needs Debian's postgresql-15-postgis-3")
    account = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
    password = secrets.token_hex(8) + "'@ /"
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if account:
            shutil.chown(folder, "nobody")
        logins = ["--username=admin", "--auth-host=scram-sha-256", "--auth-local=trust"]
        run(DEBIAN / "initdb", folder, "--encoding=UTF8", *logins, **account)
        control = [DEBIAN / "pg_ctl", "-D", folder, "-l", f"{folder}/log"]
        run(*control, "start", "-o", f"-p {port} -k {folder} -h 127.0.0.1", **account)
        try:
            admin = f"host={folder} port={port} user=admin dbname=postgres"
            script = ["-v", "ON_ERROR_STOP=1", "-f", ROOT / "docker/initialise.sql"]
            run(DEBIAN / "psql", admin, *script, env={"ECUMENE_PASSWORD": password})
            yield f"postgresql://ecumene@127.0.0.1:{port}/ecumene", password
        finally:
            run(*control, "stop", "-m", "immediate", **account)


@pytest.fixture
def wheel_python(tmp_path, monkeypatch):
    """The Python of a new environment that has the built wheel, and cannot see the checkout."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python, [wheel] = tmp_path / "venv/bin/python", tmp_path.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    # Borrow the libraries. A folder named in a .pth file has its own .pth files left unread.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    where = run(python, "-c", "import ecumene.build as b; print(b.project_folder())", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(packages)
    return python


def test_a_wheel_runs_the_demo_on_an_older_postgis(own_server, demo, wheel_python, tmp_path):
    url, password = own_server
    login = {"ECUMENE_DATABASE_URL": url, "PGPASSWORD": password, "ECUMENE_HOME": tmp_path / "home"}
    output = run(wheel_python.with_name("ecumene"), "demo", cwd=tmp_path, env=os.environ | login)
    assert "report.html" in output.splitlines()[-1]
    assert "Everyone was placed" in (tmp_path / "ecumene_demo/report.html").read_text()
    assert not (tmp_path / "home/postgis").exists()
    assert not [*tmp_path.glob("venv/**/target"), *tmp_path.glob("venv/**/logs")]

    with psycopg.connect(url, password=password) as theirs:
        assert theirs.execute("select postgis_lib_version()").fetchone()[0].startswith("3.3")
        for query in (
            "select count(*) from demo.metrics where zone_id is null group by workflow order by 1",
            "select mae from demo.population_accuracy order by method, year, level",
            "select demo.population_within(geom) from demo.zones where zone_id = '007' order by 1",
        ):
            found = [value for (value,) in theirs.execute(query)]
            assert found == pytest.approx([value for (value,) in demo.rows(query)], rel=1e-3)


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")
def test_the_compose_file_needs_passwords_and_listens_on_loopback():
    command = ["docker-compose", "-f", ROOT / "docker/compose.yml", "--profile=dask", "config"]
    given = {"PATH": os.environ["PATH"], "ECUMENE_STUDIES": "/studies", "POSTGRES_PASSWORD": "a"}
    refusal = subprocess.run(command, env=given, capture_output=True, text=True)
    assert "ECUMENE_PASSWORD" in refusal.stderr
    config = run(*command, "--format=json", env=given | {"ECUMENE_PASSWORD": "b"})
    services = json.loads(config)["services"]
    assert services.keys() == {"postgis", "runner", "scheduler", "worker"}
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"]
