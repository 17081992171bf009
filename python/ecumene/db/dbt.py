"""Running dbt on a loaded study, and the environment in which stock dbt does the same."""

import gc
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from psycopg import pq

from ecumene.common.environment import variables_set
from ecumene.common.home import home, project_folder
from ecumene.common.problems import EcumeneError
from ecumene.common.progress import Step
from ecumene.db.connect import connect, scalar
from ecumene.db.embedded import Embedded
from ecumene.db.empty_relations import Node, create_empty, idle_folder, switched_off
from ecumene.db.ownership import require_own
from ecumene.db.runs import Run
from ecumene.study.read import read_study


def environment(url: str, study: str) -> dict[str, str]:
    """The variables that point dbt, and any libpq program, at a study."""
    variables = {
        option.envvar.decode(): option.val.decode()
        for option in pq.Conninfo.parse(url.encode())
        if option.envvar and option.val is not None
    }
    with connect(url) as connection:  # dbt has no defaults for these
        login = {"PGUSER": connection.info.user, "PGDATABASE": connection.info.dbname}
    artefacts = home() / "dbt" / study
    return (
        variables
        | login
        | {
            "ECUMENE_STUDY": study,
            # dbt keeps variables with this prefix out of its logs and artefacts.
            "DBT_ENV_SECRET_PASSWORD": variables.get(
                "PGPASSWORD", os.environ.get("PGPASSWORD", "")
            ),
            "DBT_PROJECT_DIR": str(project_folder()),
            "DBT_PROFILES_DIR": str(project_folder()),
            "DBT_TARGET_PATH": str(artefacts / "target"),
            "DBT_LOG_PATH": str(artefacts / "logs"),
        }
    )


def shell_environment(url: str, path: Path) -> dict[str, str]:
    """The same, with this installation's dbt on the path and the study's schema first for psql."""
    study = read_study(path).name
    with connect(url, study) as connection:
        if scalar(connection, "select to_regclass('runs')"):
            require_own(connection, study, path)
    folders = [
        str(Path(sys.executable).parent),
        *os.environ.get("PATH", os.defpath).split(os.pathsep),
        str(Embedded().programs / "bin"),
    ]
    variables = environment(url, study)
    options = f"{variables.get('PGOPTIONS', '')} -c search_path={study},public"
    return variables | {
        "PGOPTIONS": options.strip(),
        "PATH": os.pathsep.join(dict.fromkeys(folders)),
    }


def build(run: Run, full_refresh: bool = False) -> None:
    """`dbt build`, in this process and within `run`, without dbt's log.

    Unit tests and key tests check the code, not a study, so they are left to `dbt test`.
    """
    variables = environment(run.url, run.schemas.results)
    with Step("Starting dbt"), _collector_paused():
        manifest = _manifest(variables["PGDATABASE"], run.schemas.results)
    off = switched_off(run.connection)
    models = [x for x in manifest.nodes.values() if x.resource_type == "model"]
    idle = {x.unique_id: folder for x in models if (folder := idle_folder(x.fqn, off))}
    create_empty(
        run.connection, run.schemas.work, (_as_node(x) for x in models if x.unique_id in idle)
    )
    arguments = ["build", "--exclude-resource-type=unit_test", "--no-populate-cache"]
    arguments += [f"--exclude={x}" for x in {*idle.values(), "test_name:ecumene_one_row_per"}]
    arguments += [f"--vars={{ecumene_run: {run.id}}}", *["--full-refresh"] * full_refresh]
    with Step("Building", len(models) - len(idle)) as progress:

        def show(event: Any) -> None:
            if event.info.name == "NodeStart" and event.data.node_info.resource_type == "model":
                progress.advance(title=f"Building {event.data.node_info.node_name}")

        outcome = _dbt(variables, arguments, manifest, [show])
    if not outcome.success:
        results = outcome.result.results
        failures = (f"{x.node.name}: {x.message}" for x in results if x.status in ("error", "fail"))
        raise EcumeneError("\n".join(["the build failed, and the last results stand.", *failures]))


def _as_node(model: Any) -> Node:
    columns = {name: {"data_type": x.data_type} for name, x in model.columns.items()}
    return {"unique_id": model.unique_id, "alias": model.alias, "columns": columns}


def _shared_target() -> Path:
    """The folder for what this installation learns about its project, whatever the study."""
    target = home() / "dbt" / f"_{hashlib.sha256(bytes(project_folder())).hexdigest()[:12]}"
    target.mkdir(parents=True, exist_ok=True)
    return target


def _manifest(database: str, study: str) -> Any:
    """The parsed project, pointed at a study.

    dbt parses anew for every schema, which takes longer than building a small study. The graph is
    the same for all, so it is parsed for a nameless one, and all share that partial parse.
    """
    project, target = str(project_folder()), _shared_target()
    nameless = dict.fromkeys(["PGHOST", "PGUSER", "PGDATABASE", "ECUMENE_STUDY"], "_")
    paths = {"DBT_PROJECT_DIR": project, "DBT_PROFILES_DIR": project}
    paths |= dict.fromkeys(["DBT_TARGET_PATH", "DBT_LOG_PATH"], str(target))
    with FileLock(target / "lock"):
        manifest = _dbt(nameless | paths | {"PGPORT": "1"}, ["parse"]).result
    for node in [*manifest.nodes.values(), *manifest.sources.values()]:
        node.database, node.schema = database, study + node.schema.removeprefix("_")
    return manifest


def _dbt(
    variables: dict[str, str], arguments: list[str], manifest: Any = None, callbacks: Any = None
) -> Any:
    from dbt.adapters.factory import FACTORY
    from dbt.cli.main import dbtRunner

    quiet = ["--log-level=none", "--log-level-file=none", "--no-write-json"]
    with variables_set(variables):
        outcome = dbtRunner(manifest, callbacks).invoke([*arguments, *quiet])
    adapter: Any = FACTORY.adapters.get("ecumene")
    if adapter:
        adapter.close_build()
        if adapter.errors and not isinstance(outcome.exception, KeyboardInterrupt):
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
