"""What the materializations and hooks call."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dbt.adapters.base import available
from dbt.adapters.contracts.connection import AdapterResponse
from dbt.adapters.ecumene.connections import EcumeneConnectionManager
from dbt.adapters.postgres import PostgresAdapter
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError
from psycopg import sql
from psycopg.conninfo import make_conninfo

from ecumene.database.connect import Connection, connect, scalar
from ecumene.database.publish import Result, publish, require_balance
from ecumene.database.rows import insert_rows
from ecumene.database.runs import Run
from ecumene.database.session import Session
from ecumene.errors import EcumeneError, InputError, listing

BUILDING = ("run", "build", "retry")


class EcumeneAdapter(PostgresAdapter):
    ConnectionManager = EcumeneConnectionManager

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._own_run: Run | None = None
        self._python_connections: dict[int, Connection] = {}

    def create_schema(self, relation: Any) -> None:
        """Only `ecumene load` creates schemas, which it marks as its own."""

    def cancel_open_connections(self) -> Any:
        if Run.current:
            Run.current.stopping.set()
        return super().cancel_open_connections()

    def cleanup_connections(self) -> None:
        super().cleanup_connections()
        while self._python_connections:
            self._python_connections.popitem()[1].close()

    @available
    def begin_run(self, functions: str) -> str:
        """Take the study's lock, unless `ecumene run` holds it, and create the SQL functions."""
        with self._errors_for_dbt():
            if Run.current is None:
                login, which = self.config.credentials, get_flags().WHICH
                url = make_conninfo(
                    host=login.host,
                    port=login.port,
                    user=login.user,
                    password=login.password or None,
                    dbname=login.database,
                )
                study = login.schema.removesuffix("__work")
                self._own_run = Run(url, study, f"dbt {which}" if which in BUILDING else None)
                if not scalar(self._own_run.connection, "select count(*) from study"):
                    raise InputError(f"`{study}` has not been loaded. Run `ecumene load`.")
                self._own_run.note_inputs()
            self._create_functions(functions)
        return ""

    @available
    def end_run(self, results: list[Any]) -> str:
        if self._own_run:
            failures = [
                f"{x.node.name}: {x.message}" for x in results if x.status in ("error", "fail")
            ]
            self._own_run.finish("failed" if failures else "succeeded", "\n".join(failures))
            self._own_run = None
        return ""

    @available
    def begin_model(self, model: dict[str, Any]) -> str:
        """Refuse to build on a model that dates from an earlier load."""
        parents = [x for x in model["depends_on"]["nodes"] if x.startswith("model.")]
        query = "select unnest(%s::text[]) except select model from builds"
        stale = [name.split(".")[-1] for (name,) in self._run.connection.execute(query, [parents])]
        if stale:
            raise DbtRuntimeError(
                f"{listing(stale)} must be built first: the study was loaded again, or the server "
                "crashed, since the last build. Run `dbt run` without --select."
            )
        if self._run.progress:
            self._run.progress.advance(title=f"Building {model['name']}")
        return ""

    def submit_python_job(
        self, parsed_model: dict[str, Any], compiled_code: str
    ) -> AdapterResponse:
        """Run a Python model, and fill `<model>__new` with the rows that it gives."""
        columns = {name: column["data_type"] for name, column in parsed_model["columns"].items()}
        table = sql.Identifier(parsed_model["schema"], parsed_model["alias"] + "__new")
        definition = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
        fill = 10 if "raster" in columns.values() else 100
        code: dict[str, Any] = {}
        connection = self._python_connection()
        with self._errors_for_dbt(), connection.transaction():
            exec(compile(compiled_code.lstrip(), parsed_model["original_file_path"], "exec"), code)
            session = Session(
                connection, full_refresh=bool(getattr(get_flags(), "FULL_REFRESH", 0))
            )
            rows = code["model"](code["dbtObj"](lambda relation: relation), session)
            connection.execute(
                sql.SQL(
                    "drop table if exists {0}; "
                    "create unlogged table {0} ({1}) with (fillfactor = {2})"
                ).format(table, sql.SQL(definition), fill)
            )
            count = insert_rows(connection, table, columns, rows)
        return AdapterResponse(_message=f"INSERT {count}", rows_affected=count)

    @available
    def publish(self, nodes: list[dict[str, Any]], imbalances: str, functions: str) -> str:
        results = [
            Result(
                node["alias"],
                node["config"]["meta"].get("published_as") == "view",
                node["description"],
                {name: column["description"] for name, column in node["columns"].items()},
                [index["columns"] for index in node["config"].get("indexes") or ()],
            )
            for node in nodes
        ]
        run = self._run
        with self._errors_for_dbt(), connect(run.url, run.schemas.work) as connection:
            require_balance(connection, imbalances)
            run.connection.execute("select")  # fails if the lock has been lost
            publish(connection, run.schemas, results, functions, run.id)
        return f"PUBLISHED {len(results)}"

    @property
    def _run(self) -> Run:
        if Run.current is None:
            raise DbtRuntimeError("the run did not start")
        return Run.current

    def _python_connection(self) -> Connection:
        thread, run = threading.get_ident(), self._run
        if thread not in self._python_connections:
            self._python_connections[thread] = connect(run.url, run.schemas.raw, run.schemas.work)
        return self._python_connections[thread]

    def _create_functions(self, functions: str) -> None:
        """Replace the work schema's functions, if they differ from those that it has."""
        version = f"functions.{hashlib.sha256(functions.encode()).hexdigest()}"
        run = self._run
        if scalar(run.connection, "select model from builds where model = %s", version):
            return
        with connect(run.url, run.schemas.work, run.schemas.raw) as work, work.transaction():
            query = "select oid::regprocedure from pg_proc where pronamespace = %s::regnamespace"
            for (function,) in work.execute(query, [run.schemas.work]).fetchall():
                work.execute(f"drop function if exists {function} cascade")
            work.execute(functions)
            work.execute("delete from builds where starts_with(model, 'functions.')")
            work.execute("insert into builds values (%s)", [version])

    @contextmanager
    def _errors_for_dbt(self) -> Iterator[None]:
        """Give dbt the message of an error, and `ecumene run` the error itself."""
        try:
            yield
        except Exception as error:
            if Run.current:
                Run.current.errors.append(error)
            if isinstance(error, EcumeneError):
                raise DbtRuntimeError(str(error)) from None
            raise
