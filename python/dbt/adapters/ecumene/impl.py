"""What the materializations and hooks call. The work itself is `ecumene.db.builds`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dbt.adapters.base import available
from dbt.adapters.contracts.connection import AdapterResponse
from dbt.adapters.ecumene.connections import EcumeneConnectionManager
from dbt.adapters.postgres import PostgresAdapter
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError

from ecumene.common.home import project_files
from ecumene.common.problems import EcumeneError
from ecumene.db.builds import Build, fill_factor
from ecumene.db.empty_relations import declared_types, nulls

BUILDING = ("run", "build", "retry")


class EcumeneAdapter(PostgresAdapter):
    ConnectionManager = EcumeneConnectionManager

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.errors: list[Exception] = []  # for `ecumene run`, as dbt keeps only their text
        self._build: Build | None = None

    @property
    def build(self) -> Build:
        if self._build is None:
            raise DbtRuntimeError("the run did not start")
        return self._build

    def create_schema(self, relation: Any) -> None:
        """Only `ecumene load` creates schemas, which it marks as its own."""

    def cancel_open_connections(self) -> Any:
        if self._build:
            self._build.stopping.set()
        return super().cancel_open_connections()

    @available
    def project_files(self, pattern: str) -> list[str]:
        return project_files(pattern)

    @available
    def begin_run(self, functions: str, run_id: int | None) -> str:
        login, flags = self.config.credentials, get_flags()
        command = f"dbt {flags.WHICH}" if flags.WHICH in BUILDING else None
        with self._errors_for_dbt():
            refresh = bool(getattr(flags, "FULL_REFRESH", False))
            self._build = Build(login.url, login.study, command, run_id, refresh)
            self._build.create_functions(functions)
        return ""

    @available
    def end_run(self, results: list[Any]) -> str:
        if self._build:
            failed = [x for x in results if x.status in ("error", "fail")]
            self._build.finish([f"{x.node.name}: {x.message}" for x in failed])
        return ""

    def close_build(self) -> None:
        if self._build:
            self._build.close()

    @available
    def is_idle(self, model: dict[str, Any]) -> bool:
        return self._build is not None and self._build.is_idle(model)

    @available
    def empty_query(self, model: dict[str, Any]) -> str | None:
        """The query that stands in for an idle model, if its YAML gives its types."""
        types = self.is_idle(model) and declared_types(model["columns"])
        return f"select {nulls(types)} where false" if types else None

    @available
    def require_built(self, model: dict[str, Any], parents: list[dict[str, Any]]) -> None:
        with self._errors_for_dbt():
            self.build.require_built(model, parents)

    @available
    def fill_factor(self, model: dict[str, Any]) -> int:
        return fill_factor(model)

    def submit_python_job(
        self, parsed_model: dict[str, Any], compiled_code: str
    ) -> AdapterResponse:
        code: dict[str, Any] = {}
        with self._errors_for_dbt():
            exec(compile(compiled_code.lstrip(), parsed_model["original_file_path"], "exec"), code)
            dbt = code["dbtObj"](lambda relation: relation)
            count = self.build.fill(parsed_model, lambda session: code["model"](dbt, session))
        return AdapterResponse(_message=f"INSERT {count}", rows_affected=count)

    @available
    def publish(self, models: list[dict[str, Any]], imbalances: str, functions: str) -> str:
        with self._errors_for_dbt():
            self.build.publish(models, imbalances, functions)
        return f"PUBLISHED {len(models)}"

    @contextmanager
    def _errors_for_dbt(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.errors.append(error)
            if isinstance(error, EcumeneError):
                raise DbtRuntimeError(str(error)) from None
            raise
