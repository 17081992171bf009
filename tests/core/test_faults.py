"""Killed midway, or run twice at once: the last results stay whole, and the next run succeeds."""

import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from ecumene.db.connect import connect

TOTALS = """
select (select sum(population) from population_cells where method = 'homes'),
    (select sum(census) from population_ledger where method = 'homes')
"""
WHILE_LOADING = "lock faults__raw.zone_cover in exclusive mode"
WHILE_BUILDING = "lock faults__work.int_population_tiles in access share mode"
WHILE_PUBLISHING = "lock faults.zone_estimates in exclusive mode"


@pytest.fixture(scope="module")
def study(new_project, two_towns):
    return two_towns(new_project("faults")).run()


def start(study):
    command = [sys.executable, "-m", "ecumene", "run", study.path]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def wait_until(study, waiting):
    deadline = time.monotonic() + 180
    while study.value("select count(*) from pg_locks where not granted") != waiting:
        assert time.monotonic() < deadline, "the run never reached the lock"
        time.sleep(0.2)


@contextmanager
def stalled_run(study, database, lock):
    """A run that has come as far as a lock, and waits there."""
    with closing(connect(database.url())) as blocker:
        blocker.execute(f"begin; {lock}")
        process = start(study)
        wait_until(study, 1)
        yield process


def assert_results_hold(study, people):
    assert study.rows(TOTALS) == [pytest.approx((people, people))]


def test_killed_while_loading_building_and_publishing(study, two_towns, database):
    two_towns(study, (1, 2))
    for lock in WHILE_LOADING, WHILE_BUILDING, WHILE_PUBLISHING:
        with stalled_run(study, database, lock) as process:
            process.kill()
            process.communicate()
            wait_until(study, 0)
        assert_results_hold(study, 400)
    assert_results_hold(study.run(), 3)
    statuses = study.rows("select status from runs order by run_id desc limit 4")
    assert statuses == [("succeeded",), *[("interrupted",)] * 3]


def test_the_server_killed_while_publishing(study, two_towns, database):
    before = study.rows(TOTALS)[0][1]
    with stalled_run(two_towns(study, (10, 20)), database, WHILE_PUBLISHING) as process:
        server = psutil.Process(int((database.data / "postmaster.pid").read_text().split()[0]))
        assert server.name() == "postgres"
        for part in server, *server.children():
            with suppress(psutil.NoSuchProcess):
                part.kill()
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 1
    assert "the last results stand" in errors
    assert "Traceback" not in errors
    assert_results_hold(study, before)  # which also starts the server again
    assert_results_hold(study.run(), 30)


def test_a_second_run_waits_for_the_first(study, two_towns, database):
    with stalled_run(two_towns(study, (5, 6)), database, WHILE_PUBLISHING) as first:
        second = start(two_towns(study, (7, 8)))
        wait_until(study, 2)
    assert "Waiting for another run" in second.communicate()[1]
    first.communicate()
    assert (first.returncode, second.returncode) == (0, 0)
    assert_results_hold(study, 15)
    later, earlier = study.rows("select started_at, finished_at from runs order by 1 desc limit 2")
    assert earlier[1] <= later[0]
