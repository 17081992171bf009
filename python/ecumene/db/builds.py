"""Building models in a study's work schema.

The table `builds` has the fingerprints that each model was built from, and a crash of the server
empties it. A model is built again only if they have changed.
"""

import re
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from psycopg import Cursor, sql

from ecumene.common.problems import EcumeneError, listing
from ecumene.common.version import code_version
from ecumene.db.connect import Connection, avoid_nested_loops, connect, scalar
from ecumene.db.fingerprints import COMPLETE, IDLE, WHOLE, Fingerprints, built, kept, record, wanted
from ecumene.db.models import Model, ancestors, descendants, nulls
from ecumene.db.publish import entry_of, is_published, publish, renew, require_balance
from ecumene.db.rows import insert_rows
from ecumene.db.runs import Run
from ecumene.db.session import Session

FUNCTIONS = "(functions)"  # the entry of `builds` for the work schema's functions
KEPT = "current_setting('ecumene.kept')::text[]"  # which the macro `ecumene_due` reads too
BRANCH = re.compile(r"^.* -- unless (\w+) is idle$", re.MULTILINE)  # of `ecumene_union_of`
CONTENTS = """
select
    case relkind when 'v' then 'view' else 'table' end,
    string_agg(oid::regclass::text, ', ')
from pg_class
where relnamespace = %(schema)s::regnamespace and relkind in ('r', 'v')
    and coalesce(relname = any(%(names)s::text[]), true)
group by 1
union all
select 'function', string_agg(oid::regprocedure::text, ', ')
from pg_proc where pronamespace = %(schema)s::regnamespace and %(names)s is null having count(*) > 0
"""


class Build:
    """One pass over the models within a run. `models` has each after its parents."""

    def __init__(self, run: Run, models: Mapping[str, Model], full_refresh: bool) -> None:
        self.run, self.models, self.full_refresh = run, models, full_refresh
        self._stopping, self._dropping = threading.Event(), threading.Lock()
        self._connections: dict[tuple[int, bool], Connection] = {}

    @cached_property
    def off(self) -> set[str]:
        return self.run.switched_off()

    @cached_property
    def used(self) -> dict[str, Model]:
        return {name: x for name, x in self.models.items() if not x.is_idle(self.off)}

    @cached_property
    def wanted(self) -> dict[str, Fingerprints]:
        return wanted(self.run.connection, self.models, self.off)

    def prepare(self, functions: Callable[[], str]) -> None:
        """Have this code's SQL functions, and an empty view for each idle model."""
        connection, entries = self._connection(), self._built()
        idle = [x for x in self.models.values() if self.wanted[x.name] == IDLE]
        with connection.transaction():
            if entries[FUNCTIONS] != {WHOLE: code_version()}:
                self._reset(functions())
                record(connection, {FUNCTIONS: {WHOLE: code_version()}})
            else:
                idle = [x for x in idle if entries[x.name] != IDLE]
                self._drop([x.name for x in idle])
            self._make_empty(idle)

    def prepare_empty(self, functions: str) -> None:
        """For `dbt run --empty`: publish results without rows, unless the study has results."""
        if not scalar(self.run.connection, "select max(published_at) from runs"):
            results = [x for x in self.models.values() if x.published_as]
            with self._connection().transaction():
                self._reset("")
                self._make_empty(results)
            empty = {x.name: IDLE for x in results}
            publish(self._connection(), self.run.schemas, results, empty, functions, None)

    def from_query(self, name: str, query: str) -> str:
        model, connection, table = self.models[name], self._connection(), self.relation(name)
        if (keep := self._begin(model)) is None:
            return "UNCHANGED"
        query = BRANCH.sub(lambda x: "" if self.wanted[x[1]] == IDLE else x[0], query)
        with connection.transaction():
            avoid_nested_loops(connection)
            if keep:
                done = self._replace_others(model, connection, keep, query)
            else:
                kind = f"view {table}" if model.is_view else self._table(model, table)
                done = connection.execute(f"create {kind} as ({query}\n)")
            self._end(model, connection, is_new=not keep)
        return str(done.statusmessage)

    def from_python(self, name: str, source: str) -> str:
        """Run a Python model, in one transaction."""
        model, connection = self.models[name], self._connection(python=True)
        if (keep := self._begin(model)) is None:
            return "UNCHANGED"
        assert model.types, "a Python model's YAML must give the type of every column"
        columns = ", ".join(f'"{column}" {kind}' for column, kind in model.types.items())
        session = Session(connection, self.full_refresh, self.run.url, self._stopping, keep)
        code: dict[str, Any] = {}
        exec(compile(source, f"{name}.py", "exec"), code)
        with connection.transaction():
            rows = code["model"](SimpleNamespace(ref=self.relation), session)
            if keep:
                self._delete_others(model, connection, keep)
            else:
                definition = f"{self.relation(name)} ({columns})"
                connection.execute(f"create {self._table(model, definition)}")
            table = sql.Identifier(self.run.schemas.work, name)
            count = insert_rows(connection, table, model.types, rows)
            self._end(model, connection, is_new=not keep)
        return f"INSERT {count}"

    def publish(self, name: str, imbalances: str, functions: str) -> str:
        run, connection = self.run, self._connection()
        self._require_ancestors(self.models[name], self._built())
        run.require_current()
        if not self.full_refresh and is_published(connection, run.schemas):
            renew(connection, run.schemas, run.id)
            return "UNCHANGED"
        require_balance(connection, imbalances)
        results = [x for x in self.models.values() if x.published_as]
        if self.full_refresh:
            self._forget(entry_of(x.name) for x in results)
        publish(connection, run.schemas, results, self.wanted, functions, run.id)
        return f"PUBLISHED {len(results)}"

    def count(self, query: str) -> int:
        with (connection := self._connection()).transaction():
            avoid_nested_loops(connection)
            return int(scalar(connection, f"select count(*) from ({query}\n) as found"))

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

    def _built(self) -> dict[str, Fingerprints]:
        return built(self._connection(), self.run.schemas.work)

    def _forget(self, names: Iterable[str]) -> None:
        self._connection().execute("delete from builds where model = any(%s)", [[*names]])

    def _reset(self, functions: str) -> None:
        self._drop(None)
        self._connection().execute(f"delete from builds; {functions}")

    def _make_empty(self, models: list[Model]) -> None:
        views = [
            f"create view {self.relation(x.name)} as select {nulls(x.types)} where false"
            for x in models
            if x.types
        ]
        self._connection().execute("; ".join(views))
        record(self._connection(), {x.name: IDLE for x in models})

    def _drop(self, names: list[str] | None) -> None:
        """Drop some models, or all that the work schema holds."""
        connection = self._connection()
        contents = connection.execute(CONTENTS, {"schema": self.run.schemas.work, "names": names})
        for kind, found in contents.fetchall():
            with self._dropping:  # two drops that cascade to the same views could deadlock
                connection.execute(f"drop {kind} if exists {found} cascade")

    def _begin(self, model: Model) -> list[str] | None:
        """Make way for a model, if it has to be built. Gives the methods whose rows it keeps."""
        entries, now = self._built(), self.wanted[model.name]
        if now == IDLE or (entries[model.name] == now and not self.full_refresh):
            return None
        self._require_ancestors(model, entries)
        if self.full_refresh:
            later = descendants(self.used, model.name)
            self._forget([COMPLETE, *later, *map(entry_of, [model.name, *later])])
        elif not model.is_view and (keep := kept(entries[model.name], now)):
            return keep
        self._forget([model.name])
        self._drop([model.name])
        return []

    def _require_ancestors(self, model: Model, entries: dict[str, Fingerprints]) -> None:
        needed = ancestors(self.used, model.name)
        if stale := sorted(x for x in needed if self.wanted[x] not in (IDLE, entries[x])):
            raise EcumeneError(
                f"{listing(stale)} must be built first: the study or its data has changed, or the "
                "server has crashed, since the last build. Run `dbt run` without --select."
            )

    def _replace_others(
        self, model: Model, connection: Connection, keep: list[str], query: str
    ) -> Cursor[Any]:
        done = self._delete_others(model, connection, keep)
        if self.wanted[model.name].keys() - {WHOLE, *keep}:
            added = self.relation(f"{model.name}_due")  # as only a new table is filled in parallel
            due = f"select * from ({query}\n) as due where {model.per} <> all({KEPT})"
            connection.execute("select set_config('ecumene.kept', %s::text[]::text, true)", [keep])
            connection.execute(f"create {self._table(model, added)} as {due}")
            done = connection.execute(f"insert into {self.relation(model.name)} table {added}")
            connection.execute(f"drop table {added}")
        return done

    def _delete_others(self, model: Model, connection: Connection, keep: list[str]) -> Cursor[Any]:
        query = f"delete from {self.relation(model.name)} where {model.per} <> all(%s)"
        return connection.execute(query, [keep])

    def _table(self, model: Model, definition: str) -> str:
        """Workers share a table out page by page, so few tiles go on each. Other tables get no
        workers, since no step above one that has them can have its own."""
        option = "fillfactor = 10" if "rast" in model.columns else "parallel_workers = 0"
        return f"unlogged table {definition} with ({option})"

    def _end(self, model: Model, connection: Connection, is_new: bool) -> None:
        if not model.is_view:
            table = self.relation(model.name)
            indexes = [f"create index on {table} ({', '.join(x)})" for x in model.indexes if is_new]
            connection.execute("; ".join([*indexes, f"analyze {table}"]))
        self.run.require_current()  # or the model may have read another run's load
        record(connection, {model.name: self.wanted[model.name]})
