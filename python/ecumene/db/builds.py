"""What dbt's adapter does in a study's database: the lock, SQL functions, and Python models."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from typing import Any

from psycopg import sql

from ecumene.common.problems import EcumeneError, InputError, listing
from ecumene.db.connect import Connection, connect, scalar
from ecumene.db.empty_relations import Node, declared_types, idle_folder, switched_off
from ecumene.db.publish import Result, publish, require_balance
from ecumene.db.rows import Row, insert_rows
from ecumene.db.runs import Run
from ecumene.db.session import Session


class Build:
    """One invocation of dbt. It joins the run `run_id`, or else starts one of its own."""

    def __init__(
        self, url: str, study: str, command: str | None, run_id: int | None, full_refresh: bool
    ) -> None:
        self.full_refresh, self._is_own = full_refresh, run_id is None
        self.stopping = threading.Event()
        self._connections: dict[int, Connection] = {}  # of Python models, by thread
        self.run = (
            Run.start(url, study, command, create=False)
            if self._is_own
            else Run(url, study, run_id)
        )
        if not scalar(self.run.connection, "select count(*) from study"):
            self.finish([message := f"`{study}` has not been loaded. Run `ecumene load`."])
            raise InputError(message)
        if self._is_own:
            self.run.note_inputs()
        self._off = switched_off(self.run.connection)

    def finish(self, failures: list[str]) -> None:
        if self._is_own and not self.run.connection.closed:
            self.run.finish("failed" if failures else "succeeded", "\n".join(failures))
        self.close()

    def close(self) -> None:
        for connection in self.run.connection, *self._connections.values():
            connection.close()

    def create_functions(self, functions: str) -> None:
        """Replace the work schema's functions, if they differ from those that it has."""
        version, run = f"functions.{hashlib.sha256(functions.encode()).hexdigest()}", self.run
        if scalar(run.connection, "select model from builds where model = %s", version):
            return
        with connect(run.url, run.schemas.work, run.schemas.raw) as work, work.transaction():
            query = "select oid::regprocedure from pg_proc where pronamespace = %s::regnamespace"
            for (function,) in work.execute(query, [run.schemas.work]).fetchall():
                work.execute(f"drop function if exists {function} cascade")
            work.execute(functions)
            work.execute("delete from builds where starts_with(model, 'functions.')")
            work.execute("insert into builds values (%s)", [version])

    def is_idle(self, model: Node) -> bool:
        return idle_folder(model["fqn"], self._off) is not None

    def require_built(self, model: Node, parents: Iterable[Node]) -> None:
        """Refuse to build on a model that dates from an earlier load."""
        # Only a union has an idle parent without declared types, and it leaves that out.
        models = [
            x["unique_id"]
            for x in parents
            if self.is_idle(model) or not self.is_idle(x) or declared_types(x["columns"])
        ]
        query = "select unnest(%s::text[]) except select model from builds"
        if stale := [x.split(".")[-1] for (x,) in self.run.connection.execute(query, [models])]:
            raise EcumeneError(
                f"{listing(stale)} must be built first: the study was loaded again, or the server "
                "crashed, since the last build. Run `dbt run` without --select."
            )

    def fill(self, model: Node, rows_of: Callable[[Session], Iterable[Row]]) -> int:
        """Run a Python model in one transaction, and put its rows in `<model>__new`."""
        run, thread, columns = self.run, threading.get_ident(), declared_types(model["columns"])
        assert columns, "a Python model's YAML must give the type of every column"
        if thread not in self._connections:
            self._connections[thread] = connect(run.url, run.schemas.raw, run.schemas.work)
        connection, table = (
            self._connections[thread],
            sql.Identifier(model["schema"], model["alias"] + "__new"),
        )
        definition = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
        with connection.transaction():
            rows = rows_of(Session(connection, self.full_refresh, run.url, self.stopping))
            name = table.as_string()
            connection.execute(
                f"drop table if exists {name}; create unlogged table {name} ({definition}) "
                f"with (fillfactor = {fill_factor(model)})"
            )
            return insert_rows(connection, table, columns, rows)

    def publish(self, models: Iterable[Node], imbalances: str, functions: str) -> None:
        run = self.run
        with connect(run.url, run.schemas.work) as connection:
            require_balance(connection, imbalances)
            run.require_current()
            publish(connection, run.schemas, list(map(_result, models)), functions, run.id)


def fill_factor(model: Node) -> int:
    """Parallel workers share a table out page by page, so put few tiles on each."""
    return 10 if "rast" in model["columns"] else 100


def _result(model: Node) -> Result:
    config: dict[str, Any] = model["config"]
    return Result(
        model["alias"],
        config["meta"].get("published_as") == "view",
        model["description"],
        {name: column["description"] for name, column in model["columns"].items()},
        [index["columns"] for index in config.get("indexes") or ()],
    )
