"""Timing, peak memory, and the lines that a benchmark prints."""

import platform
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import psutil

import ecumene
from ecumene.common.executor import cores
from ecumene.db.compiled import compiled
from ecumene.db.connect import Connection, connect, database_url
from ecumene.db.embedded import Embedded
from ecumene.db.schemas import UNNAMED, Schemas, drop_schemas
from ecumene.study.read import read_study

STUDIES = Path(__file__).parents[3] / "shared" / "studies"
SAMPLE_EVERY = 0.2  # seconds

# A child starts with the peak memory of its parent, so a small go-between starts and measures it.
MEASURER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak resident memory of the largest process
    database: float  # the peak of all the embedded server's processes, with shared pages once


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: str | Path) -> Cost:
    """The cost of a new Python process."""
    command = [sys.executable, "-c", MEASURER, sys.executable, *arguments]
    database = 0.0
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(subprocess.run, command, capture_output=True, text=True)
        while not wait([running], SAMPLE_EVERY).done:
            database = max(database, _server_memory())
    if (done := running.result()).returncode:
        raise RuntimeError(done.stderr)
    elapsed, peak = done.stdout.split()
    return Cost(
        float(elapsed), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9, database
    )


def _server_memory() -> float:
    """Each process's own pages, and the most shared ones that any of them has touched."""
    own, shared = 0, 0
    with suppress(OSError):  # another server is in use
        server = psutil.Process(int((Embedded().data / "postmaster.pid").read_text().split()[0]))
        for process in server.children():
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_info()
                touched = getattr(memory, "shared", 0)
                own, shared = own + memory.rss - touched, max(shared, touched)
    return (own + shared) / 1e9


def _numba_cache() -> dict[Path, float]:
    return {path: path.stat().st_mtime for path in Path(ecumene.__file__).parent.rglob("*.nbc")}


class Bench:
    """A scratch folder and the database. Studies run through it are dropped at the end."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.url = folder, database_url()
        self._studies: set[str] = set()

    def __enter__(self) -> Self:
        print(f"{cores()} cores, {platform.machine()}, Python {platform.python_version()}")
        compiled(Schemas.of(UNNAMED))  # once for each installation, so no run is charged for it
        return self

    def __exit__(self, *_: object) -> None:
        for study in self._studies:
            self._drop(study)

    def run(self, study: Path, command: str = "run") -> Cost:
        """The cost of an `ecumene` command on a study that the database does not hold yet.

        A run that compiles code is made again. An installation pays for that once, and it would
        flatter every ratio that has such a run below the line.
        """
        name = read_study(study).name
        if not name.startswith("bench_"):
            raise ValueError("a benchmark drops its study, so the name must start with bench_")
        self._studies.add(name)
        for _ in range(2):
            self._drop(name)
            before, cost = _numba_cache(), python("-m", "ecumene", command, study)
            if _numba_cache() == before:
                return cost
        raise RuntimeError(f"{name} compiles code in every run")

    def connect(self, study: str) -> Connection:
        """A connection that sees a study's raw tables, then its work schema."""
        schemas = Schemas.of(study)
        return connect(self.url, schemas.raw, schemas.work)

    def _drop(self, study: str) -> None:
        with connect(self.url) as connection:
            drop_schemas(connection, Schemas.of(study))


def show(
    what: str, value: float, unit: str, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Print a figure and, if it has a target, whether it meets it."""
    verdict = ""
    if at_least is not None:
        verdict = f"target ≥ {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target ≤ {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"  {what:<66}{value:>9.3g} {unit:<4}{verdict}".rstrip(), flush=True)


def show_memory(cost: Cost, at_most: float | None = None) -> None:
    show("  peak memory of Python", cost.gigabytes, "GB", at_most=at_most)
    show("  peak memory of the database", cost.database, "GB")
