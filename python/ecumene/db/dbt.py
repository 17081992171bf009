"""The environment in which stock dbt and psql work on a study."""

import os
import sys
from pathlib import Path

from ecumene.common.home import home, project_folder
from ecumene.db.connect import OWN_PATH, as_options, connect, scalar
from ecumene.db.embedded import Embedded
from ecumene.db.ownership import require_own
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
        query = f"select setting, {OWN_PATH} from pg_settings where name = 'search_path'"
        [(search_path, own_path)] = connection.execute(query)
        if scalar(connection, "select to_regclass('runs')"):
            require_own(connection, study, path)
    folders = [
        str(Path(sys.executable).parent),
        *os.environ.get("PATH", os.defpath).split(os.pathsep),
        str(Embedded().programs / "bin"),
    ]
    variables = environment(url, study)
    paths = as_options({"search_path": search_path, "ecumene.search_path": own_path})
    options = f"{variables.get('PGOPTIONS', '')} {paths}"
    return variables | {
        "ECUMENE_STUDY_FILE": str(path.absolute()),
        "PGOPTIONS": options.strip(),
        "PATH": os.pathsep.join(dict.fromkeys(folders)),
    }
