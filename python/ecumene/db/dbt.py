"""Running dbt on a loaded study, and the environment in which stock dbt does the same."""

import gc
import hashlib
import json
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from ecumene.common.environment import variables_set
from ecumene.common.home import home, project_folder
from ecumene.common.problems import EcumeneError
from ecumene.common.progress import Step
from ecumene.common.version import code_version
from ecumene.db.connect import connect, scalar
from ecumene.db.embedded import Embedded
from ecumene.db.ownership import require_own
from ecumene.db.runs import Run
from ecumene.study.read import read_study


def environment(url: str, study: str) -> dict[str, str]:
    """The variables that point dbt, and any libpq program, at a study."""
    with connect(url) as connection:  # which fills in what a service or password file says
        given = {*connection.info.get_parameters(), "user", "dbname", "port", "password"}
        variables = {
            option.envvar.decode(): option.val.decode()
            for option in connection.pgconn.info
            if option.envvar and option.val and option.keyword.decode() in given - {"service"}
        }
    artefacts = home() / "dbt" / study
    return variables | {
        "ECUMENE_STUDY": study,
        # dbt keeps variables with this prefix out of its logs and artefacts.
        "DBT_ENV_SECRET_PASSWORD": variables.get("PGPASSWORD", ""),
        "DBT_PROJECT_DIR": str(project_folder()),
        "DBT_PROFILES_DIR": str(project_folder()),
        "DBT_TARGET_PATH": str(artefacts / "target"),
        "DBT_LOG_PATH": str(artefacts / "logs"),
    }


def shell_environment(url: str, path: Path) -> dict[str, str]:
    """The same, with this installation's dbt on the path and the study's schema first for psql."""
    study = read_study(path).name
    with connect(url, study, "public") as connection:
        search_path = scalar(connection, "show search_path").replace(", ", ",").replace(" ", "\\ ")
        if scalar(connection, "select to_regclass('runs')"):
            require_own(connection, study, path)
    folders = [
        str(Path(sys.executable).parent),
        *os.environ.get("PATH", os.defpath).split(os.pathsep),
        str(Embedded().programs / "bin"),
    ]
    variables = environment(url, study)
    options = f"{variables.get('PGOPTIONS', '')} -c search_path={search_path}"
    return variables | {
        "ECUMENE_STUDY_FILE": str(path.absolute()),
        "PGOPTIONS": options.strip(),
        "PATH": os.pathsep.join(dict.fromkeys(folders)),
    }


def build(run: Run, full_refresh: bool = False) -> None:
    """`dbt build`, in this process and within `run`, without dbt's log.

    Unit tests and key tests check the code, not a study, so they are left to `dbt test`.
    """
    variables = environment(run.url, run.schemas.results)
    with Step("Starting dbt"), _collector_paused():
        manifest = _manifest()
    off = run.switched_off()
    models = [x for x in manifest.nodes.values() if x.resource_type == "model"]
    joined = {"ecumene_run": {"id": run.id, "study": run.schemas.results, "off": sorted(off)}}
    arguments = ["build", "--exclude-resource-type=unit_test", "--no-populate-cache"]
    arguments += ["--exclude=test_name:ecumene_one_row_per", f"--vars={json.dumps(joined)}"]
    arguments += ["--full-refresh"] * full_refresh
    with Step("Building", sum(off.isdisjoint(x.fqn[:-1]) for x in models)) as progress:

        def show(event: Any) -> None:
            if event.info.name == "NodeStart" and event.data.node_info.resource_type == "model":
                progress.advance(title=f"Building {event.data.node_info.node_name}")

        outcome = _dbt(variables, arguments, manifest, [show])
    if not outcome.success:
        results = outcome.result.results
        failures = (f"{x.node.name}: {x.message}" for x in results if x.status in ("error", "fail"))
        raise EcumeneError("\n".join(["the build failed, and the last results stand.", *failures]))


@contextmanager
def import_ahead() -> Iterator[None]:
    """Import dbt while a load waits for files and for the server."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(import_module, "dbt.cli.main")
        yield


def _shared_target() -> Path:
    """The folder for what this installation learns about its project, whatever the study."""
    target = home() / "dbt" / f"_{hashlib.sha256(bytes(project_folder())).hexdigest()[:12]}"
    target.mkdir(parents=True, exist_ok=True)
    return target


def _manifest() -> Any:
    """The parsed project, which is the same for every study, and is kept until the code changes."""
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumuro_decoder

    project, target = str(project_folder()), _shared_target()
    nameless = dict.fromkeys(["PGHOST", "PGUSER", "PGDATABASE"], "_")
    paths = {"DBT_PROJECT_DIR": project, "DBT_PROFILES_DIR": project}
    paths |= dict.fromkeys(["DBT_TARGET_PATH", "DBT_LOG_PATH"], str(target))
    libraries = "-".join(map(version, ["dbt-core", "dbt-adapters", "dbt-common", "dbt-postgres"]))
    stamp, wanted = target / "parsed_from", f"{code_version()}-{libraries}"
    with FileLock(target / "lock"):
        if not stamp.exists() or stamp.read_text() != wanted:
            stamp.unlink(missing_ok=True)
            _dbt(nameless | paths | {"PGPORT": "1"}, ["parse"])
            stamp.write_text(wanted)
        parsed = (target / "partial_parse.msgpack").read_bytes()
    return Manifest.from_msgpack(parsed, decoder=extended_mashumuro_decoder)


def _dbt(
    variables: dict[str, str], arguments: list[str], manifest: Any = None, callbacks: Any = None
) -> Any:
    from dbt.adapters.factory import FACTORY
    from dbt.cli.main import dbtRunner

    quiet = ["--log-level=none", "--log-level-file=none", "--no-write-json"]
    # The user's own settings for dbt are meant for their projects.
    theirs = dict.fromkeys(x for x in os.environ if x.startswith(("DBT_", "ECUMENE_STUDY")))
    with variables_set(theirs | variables):
        outcome = dbtRunner(manifest, callbacks).invoke([*arguments, *quiet])
    adapter: Any = FACTORY.adapters.get("ecumene")
    if adapter and adapter.errors and not isinstance(outcome.exception, KeyboardInterrupt):
        raise adapter.errors[0]
    if isinstance(outcome.exception, Exception):
        raise EcumeneError(f"dbt failed, and the last results stand: {outcome.exception}")
    if outcome.exception:
        raise outcome.exception
    return outcome


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Starting dbt makes millions of objects that all last, so looking for garbage is wasted."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
