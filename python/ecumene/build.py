"""Running dbt on a loaded study, and the environment in which stock dbt does the same."""

import os
import sys
from pathlib import Path

from psycopg import pq

from ecumene.database.connect import connect
from ecumene.database.embedded import Embedded
from ecumene.database.runs import Run
from ecumene.errors import EcumeneError
from ecumene.home import home
from ecumene.progress import Step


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
    return variables | login | {
        "ECUMENE_STUDY": study,
        # dbt keeps variables with this prefix out of its logs and artefacts.
        "DBT_ENV_SECRET_PASSWORD": variables.get("PGPASSWORD", os.environ.get("PGPASSWORD", "")),
        "DBT_PROJECT_DIR": str(project_folder()),
        "DBT_PROFILES_DIR": str(project_folder()),
        "DBT_TARGET_PATH": str(artefacts / "target"),
        "DBT_LOG_PATH": str(artefacts / "logs"),
    }


def shell_environment(url: str, study: str) -> dict[str, str]:
    """The same, with this installation's dbt on the path and the study's schema first for psql."""
    folders = [
        str(Path(sys.executable).parent),
        *os.environ.get("PATH", os.defpath).split(os.pathsep),
        str(Embedded().programs / "bin"),
    ]
    variables = environment(url, study)
    options = f"{variables.get('PGOPTIONS', '')} -c search_path={study},public"
    return variables | {"PGOPTIONS": options.strip(), "PATH": os.pathsep.join(dict.fromkeys(folders))}


def build(run: Run, full_refresh: bool = False) -> None:
    """`dbt build`, in this process and within `run`, without unit tests or dbt's log."""
    os.environ.update(environment(run.url, run.schemas.results))
    with Step("Models built") as run.progress:
        from dbt.cli.main import dbtRunner

        outcome = dbtRunner().invoke(
            [
                "build",
                "--exclude-resource-type=unit_test",
                "--log-level=none",
                "--log-level-file=none",
                "--no-write-json",
                "--no-populate-cache",
                *(["--full-refresh"] if full_refresh else []),
            ]
        )
    if run.errors:
        raise run.errors[0]
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if not outcome.success:
        failures = [
            f"{result.node.name}: {result.message}"
            for result in getattr(outcome.result, "results", ())
            if result.status in ("error", "fail")
        ]
        cause = "\n".join(failures) or outcome.exception
        raise EcumeneError(f"the build failed, and the last results stand.\n{cause}")
