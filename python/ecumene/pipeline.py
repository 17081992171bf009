"""A study from its file to its report. This is the only code that walks the workflows.

A workflow's modules are imported when they are needed, so that a study pays only for its own. So
is `ingest`, which an unchanged study does without.
"""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import psycopg
from rich.console import RenderableType

from ecumene.common.environment import release_freed_memory
from ecumene.common.problems import EcumeneError, InputError, Problems
from ecumene.common.progress import announce
from ecumene.db.connect import connect, database_url
from ecumene.db.freshness import Freshness
from ecumene.db.plan_tables import plan_tables_in
from ecumene.db.publish import renew
from ecumene.db.runs import Run
from ecumene.db.schemas import Schemas, migrate
from ecumene.db.store import DatabaseStore
from ecumene.study.partial_validation import valid_parts
from ecumene.study.read import read_study
from ecumene.study.registry import STAGES, WORKFLOWS
from ecumene.study.schema import Study

if TYPE_CHECKING:
    from ecumene.ingest.loader import Loader
    from ecumene.outputs.results import Results


def check(path: Path) -> Loader:
    """Do all that a load does, and keep nothing.

    Faults in the study file do not hide those in the files of its sound parts.
    """
    from ecumene.ingest.dry_run import DryLoader, DrySession, NotLoadedError

    problems = Problems()
    try:
        study: Study | None = read_study(path)
    except InputError as error:
        study, faults = valid_parts(path)
        problems.add(*error.problems, *(fault.at(str(path)) for fault in faults))
    if study is None:
        raise InputError(*problems.found)
    loader = DryLoader(study, path.parent, problems)
    _plan(loader)
    for key in (x for x in study.workflows if find_spec(f"ecumene.workflows.{x}.check")):
        try:
            _module(key, "check").check(DrySession(loader))
        except NotLoadedError:  # it rests on a layer that only a run makes
            continue
        except InputError as error:
            problems.add(*error.problems)
    problems.raise_any()
    return loader


def load(path: Path, replace: bool = False) -> Study:
    study = read_study(path)
    with Run.start(
        database_url(), study.name, "ecumene load", None if replace else path
    ) as current:
        _load(study, path.parent, path, current)
    return study


def run(path: Path, full_refresh: bool = False, replace: bool = False) -> Study:
    """Load, build and publish a study."""
    return run_study(read_study(path), path.parent, full_refresh, path, replace)


def run_study(
    study: Study,
    folder: Path,
    full_refresh: bool = False,
    path: Path | None = None,
    replace: bool = False,
) -> Study:
    """The same for settings that may have no file. Their relative paths start at `folder`."""
    owner = None if replace else path or folder
    with Run.start(database_url(), study.name, "ecumene run", owner) as current:
        record, started = current.freshness, time.time()
        if not full_refresh and record.has_same_files(study, folder):
            current.note_inputs(folder, path)
        else:
            announce(f"Loading {study.name}")
            _load(study, folder, path, current, full_refresh)
        if not full_refresh and record.is_published():
            announce("Nothing has changed")
            renew(record, current.id)
        else:
            from ecumene.db.runner import build

            announce("Building")
            build(current, full_refresh)
        record.note_files(study, folder, started)
    return study


def start_loaded(path: Path, command: str, everything: bool) -> Run:
    """A run that has loaded its study, for stock dbt to build and finish."""
    study = read_study(path)
    with ExitStack() as on_failure:
        current = on_failure.enter_context(Run.start(database_url(), study.name, command, path))
        if not everything and current.freshness.has_same_files(study, path.parent):
            current.note_inputs(path.parent, path)
        else:
            _load(study, path.parent, path, current, everything)
        on_failure.pop_all()
    return current


def is_current(url: str, path: Path, asked: Collection[str]) -> bool:
    """Whether a run would find nothing to do. This takes no lock, and changes nothing."""
    with suppress(EcumeneError, psycopg.Error):  # a run will say what is wrong
        study = read_study(path)
        schemas = Schemas.of(study.name)
        with connect(url, schemas.raw) as connection:
            record = Freshness(connection, schemas)
            return record.is_published(asked) and record.has_same_files(study, path.parent)
    return False


def headlines(results: Results) -> tuple[list[str], list[str]]:
    """What `ecumene run` prints at the end: each workflow's findings, and what needs attention."""
    with results.snapshot():
        modules = [_module(key, "summary") for key in _in_reading_order(results)]
        cautions = (
            x for module in modules if hasattr(module, "cautions") for x in module.cautions(results)
        )
        return [x for module in modules for x in module.headlines(results)], [*cautions]


def summary(results: Results) -> Iterator[RenderableType]:
    """The tables that `ecumene run --verbose` adds."""
    with results.snapshot():
        for key in results.study.workflows:
            yield from _module(key, "summary").summary(results)


def report(results: Results) -> str:
    """The results as one HTML page."""
    from ecumene.outputs.report.page import page

    keys = _in_reading_order(results)
    try:
        return page(results, {key: _module(key, "report").write for key in keys})
    except (psycopg.errors.UndefinedColumn, psycopg.errors.UndefinedTable) as error:
        cause = error.diag.message_primary
        raise InputError(f"a result has been altered: {cause}. Undo that, or run again.") from None


def _in_reading_order(results: Results) -> list[str]:
    """The main job leads, and the rest follow in the order that they run."""
    return sorted(results.study.workflows, key=lambda key: key != "population")


def _load(
    study: Study, folder: Path, path: Path | None, current: Run, everything: bool = False
) -> None:
    """Load in one transaction: if anything is wrong, the last load stays whole."""
    from ecumene.ingest.loader import Loader

    with current.connection.transaction():
        migrate(current.connection, current.schemas)
        _plan(Loader(study, folder, DatabaseStore(current.freshness, everything)))
        current.note_inputs(folder, path)
    release_freed_memory()


def _plan(loader: Loader) -> None:
    from ecumene.ingest.indexing import index_levels
    from ecumene.ingest.load import load_inputs
    from ecumene.ingest.readers.gdal import offline

    for package in "ingest", *(f"workflows.{key}" for key in WORKFLOWS):
        loader.store.create_plan_tables(plan_tables_in(import_module(f"ecumene.{package}")))
    with offline():
        load_inputs(loader)
        _plan_workflows(loader)
        for grid_id in loader.grids:
            index_levels(loader, grid_id)
    loader.finish()


def _plan_workflows(loader: Loader) -> None:
    from ecumene.ingest.load import declare_derived

    for stage in STAGES:
        settings = loader.study.workflows.get(stage)
        levels = [x.name for x in settings.references() if x.to == "level"] if settings else []
        if settings and all(level in loader.zones for level in levels):
            loader.stage, earlier = stage, len(loader.layers)
            with loader.problems.at(stage):
                _module(stage, "plan").plan(settings, loader)
            loader.scopes.note(stage, settings, [(x.id, x.fill) for x in loader.layers[earlier:]])
        declare_derived(loader, stage)


def _module(workflow: str, part: str) -> ModuleType:
    return import_module(f"ecumene.workflows.{workflow}.{part}")
