"""Building models in a study's work schema.

The table `builds` lists the models that are built from the present load and code. Any change to
those empties it, and so does a crash of the server. A model that it lists is not built again.
"""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from psycopg import sql

from ecumene.common.problems import EcumeneError, listing
from ecumene.db.connect import Connection, connect, scalar
from ecumene.db.models import Model, descendants, nulls
from ecumene.db.publish import is_published, publish, renew, require_balance
from ecumene.db.rows import Row, insert_rows
from ecumene.db.runs import Run
from ecumene.db.session import Session

FUNCTIONS = "(functions)"  # the entry of `builds` for the work schema's functions
CONTENTS = """
select
    case relkind when 'v' then 'view' else 'table' end,
    string_agg(oid::regclass::text, ', ')
from pg_class
where relnamespace = %(schema)s::regnamespace and relkind in ('r', 'v')
    and coalesce(relname = %(name)s, true)
group by 1
union all
select 'function', string_agg(oid::regprocedure::text, ', ')
from pg_proc where pronamespace = %(schema)s::regnamespace and %(name)s is null having count(*) > 0
"""


class Build:
    """One invocation of dbt within a run. `models` has each after its parents."""

    def __init__(self, run: Run, models: Mapping[str, Model], full_refresh: bool) -> None:
        self.run, self.models, self.full_refresh = run, models, full_refresh
        self._stopping, self._dropping = threading.Event(), threading.Lock()
        self._connections: dict[tuple[int, bool], Connection] = {}

    @cached_property
    def off(self) -> set[str]:
        return self.run.switched_off()

    def prepare(self, functions: Callable[[], str]) -> None:
        """After a change, begin again with the SQL functions and an empty view for idle models."""
        if not self._is_built(FUNCTIONS):
            self._reset(functions(), (x for x in self.models.values() if x.is_idle(self.off)))
            self._connection().execute("insert into builds values (%s)", [FUNCTIONS])

    def prepare_empty(self, functions: str) -> None:
        """For `dbt run --empty`: publish results without rows, unless the study has results."""
        if not scalar(self.run.connection, "select max(published_at) from runs"):
            results = [x for x in self.models.values() if x.published_as]
            self._reset("", results)
            publish(self._connection(), self.run.schemas, results, functions, None)

    def from_query(self, name: str, query: str) -> str:
        model, connection = self.models[name], self._connection()
        if not self._begin(model):
            return "UNCHANGED"
        with connection.transaction():
            kind = f"view {self.relation(name)}" if model.is_view else self._table(model)
            done = connection.execute(f"create {kind} as ({query}\n)")
            self._end(model, connection)
        return str(done.statusmessage)

    def from_rows(self, name: str, rows_of: Callable[[Session], Iterable[Row]]) -> str:
        """Run a Python model, in one transaction."""
        model, connection = self.models[name], self._connection(python=True)
        if not self._begin(model):
            return "UNCHANGED"
        assert model.types, "a Python model's YAML must give the type of every column"
        columns = ", ".join(f'"{column}" {kind}' for column, kind in model.types.items())
        with connection.transaction():
            rows = rows_of(Session(connection, self.full_refresh, self.run.url, self._stopping))
            connection.execute(f"create {self._table(model, f'({columns})')}")
            table = sql.Identifier(self.run.schemas.work, name)
            count = insert_rows(connection, table, model.types, rows)
            self._end(model, connection)
        return f"INSERT {count}"

    def publish(self, name: str, imbalances: str, functions: str) -> str:
        run, connection = self.run, self._connection()
        self._require_parents(self.models[name])
        run.require_current()
        if not self.full_refresh and is_published(connection, run.schemas):
            renew(connection, run.schemas, run.id)
            return "UNCHANGED"
        require_balance(connection, imbalances)
        results = [x for x in self.models.values() if x.published_as]
        publish(connection, run.schemas, results, functions, run.id)
        return f"PUBLISHED {len(results)}"

    def relation(self, name: str) -> str:
        return sql.Identifier(self.run.schemas.work, name).as_string()

    def cancel(self) -> None:
        self._stopping.set()
        for connection in list(self._connections.values()):
            connection.cancel_safe()

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def _connection(self, python: bool = False) -> Connection:
        """This thread's. Python models name the raw tables plainly, so they search those first."""
        key, (_, raw, work) = (threading.get_ident(), python), self.run.schemas
        if key not in self._connections:
            self._connections[key] = connect(
                self.run.url, *([raw, work] if python else [work, raw])
            )
        return self._connections[key]

    def _is_built(self, name: str) -> bool:
        return bool(scalar(self._connection(), "select true from builds where model = %s", name))

    def _reset(self, functions: str, empty: Iterable[Model]) -> None:
        views = [
            f"create view {self.relation(x.name)} as select {nulls(x.types)} where false"
            for x in empty
            if x.types
        ]
        with self._connection().transaction():
            self._drop(None)
            self._connection().execute("; ".join(["delete from builds", functions, *views]))

    def _drop(self, name: str | None) -> None:
        """Drop a model, or all that the work schema holds."""
        connection = self._connection()
        contents = connection.execute(CONTENTS, {"schema": self.run.schemas.work, "name": name})
        for kind, names in contents.fetchall():
            with self._dropping:  # two drops that cascade to the same views could deadlock
                connection.execute(f"drop {kind} if exists {names} cascade")

    def _begin(self, model: Model) -> bool:
        """Make way for a model, if it has to be built."""
        if model.is_idle(self.off) or (self._is_built(model.name) and not self.full_refresh):
            return False
        self._require_parents(model)
        self._connection().execute(
            "delete from builds where split_part(model, ' ', 1) = any(%s)",
            [[model.name, *descendants(self.models, model.name)]],
        )
        self._drop(model.name)
        return True

    def _require_parents(self, model: Model) -> None:
        parents = [x for x in model.parents if not self.models[x].is_idle(self.off)]
        query = "select unnest(%s::text[]) except select model from builds order by 1"
        if stale := [name for (name,) in self._connection().execute(query, [parents])]:
            raise EcumeneError(
                f"{listing(stale)} must be built first: the study or its data has changed, or the "
                "server has crashed, since the last build. Run `dbt run` without --select."
            )

    def _table(self, model: Model, columns: str = "") -> str:
        # Parallel workers share a table out page by page, so put few tiles on each.
        fill = 10 if "rast" in model.columns else 100
        return f"unlogged table {self.relation(model.name)} {columns} with (fillfactor = {fill})"

    def _end(self, model: Model, connection: Connection) -> None:
        if not model.is_view:
            table = self.relation(model.name)
            indexes = [f"create index on {table} ({', '.join(x)})" for x in model.indexes]
            connection.execute("; ".join([*indexes, f"analyze {table}"]))
        connection.execute("insert into builds values (%s)", [model.name])
