"""Running dbt on a loaded study, and the environment in which stock dbt does the same."""

import gc
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from filelock import FileLock
from psycopg import pq

from ecumene.database.connect import connect, scalar
from ecumene.database.embedded import Embedded
from ecumene.database.ownership import require_own
from ecumene.database.runs import Run
from ecumene.errors import EcumeneError
from ecumene.home import home
from ecumene.progress import Step
from ecumene.stand_ins import StandIns
from ecumene.study.read import read_study


def project_folder() -> Path:
    """The dbt project: that of the checkout if this is one, else the wheel's copy."""
    package = Path(__file__).parent
    checkout = package.parent.parent
    is_checkout = package.parent.name == "python" and (checkout / "dbt_project.yml").exists()
    return checkout if is_checkout else package / "_project"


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
    """`dbt build`, in this process and within `run`, without unit tests or dbt's log."""
    variables = environment(run.url, run.schemas.results)
    with Step("Starting dbt"), _collector_paused():
        manifest = _manifest(variables["PGDATABASE"], run.schemas.results)
    stand_ins = StandIns(run, manifest, _shared_target())
    idle = stand_ins.create()
    models = sum(node.resource_type == "model" for node in manifest.nodes.values()) - len(idle)
    arguments = ["build", "--exclude-resource-type=unit_test", "--no-populate-cache"]
    arguments += {f"--exclude=config.meta.needs:{model.config.meta['needs']}" for model in idle}
    with Step("Building", models) as run.progress:
        outcome = _dbt(variables, arguments + ["--full-refresh"] * full_refresh, manifest)
    if run.errors:
        raise run.errors[0]
    if not outcome.success:
        results = outcome.result.results
        failures = (f"{x.node.name}: {x.message}" for x in results if x.status in ("error", "fail"))
        raise EcumeneError("\n".join(["the build failed, and the last results stand.", *failures]))
    stand_ins.note_columns()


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


def _dbt(variables: dict[str, str], arguments: list[str], manifest: Any = None) -> Any:
    from dbt.cli.main import dbtRunner

    quiet = ["--log-level=none", "--log-level-file=none", "--no-write-json"]
    with patch.dict(os.environ, variables):
        outcome = dbtRunner(manifest).invoke([*arguments, *quiet])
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
