"""The dbt project as plain SQL and Python, which is the same for every study.

Starting dbt and rendering its templates takes longer than all of a small study's work. So dbt
compiles the project once for each version of the code, and `ecumene run` reads the result.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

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
                _compile_apart(draft := folder / "draft")
            draft.replace(file)
        text = file.read_text("utf-8").replace(f'\\"{DATABASE}\\".', "")
    for unnamed, own in zip(Schemas.of(UNNAMED)[1:], schemas[1:], strict=True):
        text = text.replace(f'\\"{unnamed}\\"', f'\\"{own}\\"')
    return Compiled.model_validate_json(text)


def _compile_apart(file: Path) -> None:
    """In another process, as dbt keeps global state, and without the user's own settings for it."""
    own = {
        x: value for x, value in os.environ.items() if not x.startswith(("DBT_", "ECUMENE_STUDY"))
    }
    # The profile needs a login, though nothing connects.
    own |= {"PGHOST": str(file.parent), "PGPORT": "1", "PGUSER": "_", "PGDATABASE": DATABASE}
    own |= dict.fromkeys(["DBT_PROJECT_DIR", "DBT_PROFILES_DIR"], str(project_folder()))
    own |= dict.fromkeys(["DBT_TARGET_PATH", "DBT_LOG_PATH"], str(file.parent))
    command = [sys.executable, "-P", "-m", __name__, str(file)]
    if (done := subprocess.run(command, env=own, capture_output=True, text=True)).returncode:
        raise EcumeneError(f"dbt failed, and the last results stand: {done.stderr.strip()}")


def _compile() -> Compiled:
    """`dbt compile`. Unit tests and key tests check the code, so they are left to `dbt test`."""
    from dbt.adapters.factory import FACTORY
    from dbt.cli.main import dbtRunner

    arguments = ["compile", "--no-introspect", "--no-populate-cache", "--indirect-selection=empty"]
    arguments += ["--select=resource_type:model resource_type:test"]
    arguments += ["--exclude=file:*.py test_name:ecumene_one_row_per"]
    arguments += ["--log-level=none", "--log-level-file=none", "--no-write-json"]
    outcome: Any = dbtRunner().invoke(arguments)
    if outcome.exception:
        sys.exit(str(outcome.exception))
    adapter: Any = FACTORY.adapters["ecumene"]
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
        functions=adapter.macro_text("ecumene_functions"),
        published_functions=adapter.macro_text("ecumene_published_functions"),
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(_compile().model_dump_json(), "utf-8")
