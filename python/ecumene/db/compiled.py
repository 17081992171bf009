"""The dbt project as plain SQL and Python, which is the same for every study.

Starting dbt and rendering its templates takes longer than all of a small study's work. So dbt
compiles the project once for each version of the code, and `ecumene run` reads the result.
"""

import hashlib
import os
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

from ecumene.common.environment import variables_set
from ecumene.common.home import home, project_folder
from ecumene.common.problems import EcumeneError
from ecumene.common.progress import Step
from ecumene.common.version import code_version
from ecumene.db.models import Model
from ecumene.db.schemas import UNNAMED, Schemas

DATABASE = "ecumene__database"  # stands in the compiled SQL, and is then left out


class Test(BaseModel):
    models: list[str]
    failures: str  # a query


class Compiled(BaseModel):
    models: dict[str, Model]  # each after its parents
    queries: dict[str, str]
    python: dict[str, str]
    tests: dict[str, Test]
    functions: str
    published_functions: str


def compiled(schemas: Schemas) -> Compiled:
    """The project, with a study's schemas in its SQL."""
    folder = home() / "dbt" / f"_{hashlib.sha256(bytes(project_folder())).hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (file := folder / f"compiled_{code_version()}.json").exists():
            for earlier in folder.glob("compiled_*"):
                earlier.unlink()
            with Step("Compiling the dbt project, once"):
                (draft := folder / "draft").write_text(_compile(folder).model_dump_json(), "utf-8")
            draft.replace(file)
        text = file.read_text("utf-8").replace(f'\\"{DATABASE}\\".', "")
    for unnamed, own in zip(Schemas.of(UNNAMED)[1:], schemas[1:], strict=True):
        text = text.replace(f'\\"{unnamed}\\"', f'\\"{own}\\"')
    return Compiled.model_validate_json(text)


def _compile(folder: Path) -> Compiled:
    """`dbt compile`. Unit tests and key tests check the code, so they are left to `dbt test`."""
    from dbt.adapters.factory import FACTORY
    from dbt.cli.main import dbtRunner

    # The user's own settings for dbt are meant for their projects.
    variables = dict.fromkeys(x for x in os.environ if x.startswith(("DBT_", "ECUMENE_STUDY")))
    # The profile needs a login, though `--no-introspect` forbids any connection.
    variables |= {"PGHOST": str(folder), "PGPORT": "1", "PGUSER": "_", "PGDATABASE": DATABASE}
    variables |= dict.fromkeys(["DBT_PROJECT_DIR", "DBT_PROFILES_DIR"], str(project_folder()))
    variables |= dict.fromkeys(["DBT_TARGET_PATH", "DBT_LOG_PATH"], str(folder))
    arguments = ["compile", "--no-introspect", "--no-populate-cache", "--indirect-selection=empty"]
    arguments += ["--select=resource_type:model resource_type:test"]
    arguments += ["--exclude=file:*.py test_name:ecumene_one_row_per"]
    arguments += ["--log-level=none", "--log-level-file=none", "--no-write-json"]
    with variables_set(variables):
        outcome: Any = dbtRunner().invoke(arguments)
        if isinstance(outcome.exception, Exception):
            raise EcumeneError(f"dbt failed, and the last results stand: {outcome.exception}")
        if outcome.exception:
            raise outcome.exception
        adapter: Any = FACTORY.adapters["ecumene"]
        functions = [adapter.macro_text(f"ecumene_{x}functions") for x in ("", "published_")]
    nodes = [result.node for result in outcome.result.results]
    parsed = adapter.get_macro_resolver().nodes.values()
    return Compiled(
        models=adapter.models,
        queries={x.name: x.compiled_code for x in nodes if x.resource_type == "model"},
        python={x.name: x.raw_code for x in parsed if x.language == "python"},
        tests={
            x.name: Test(
                models=[key.split(".")[2] for key in x.depends_on.nodes], failures=x.compiled_code
            )
            for x in nodes
            if x.resource_type == "test"
        },
        functions=functions[0],
        published_functions=functions[1],
    )
