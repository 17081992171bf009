"""Building models in a study's work schema. A model that is up to date is left as it is."""

import threading
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from psycopg import sql

from ecumene.common.problems import EcumeneError, listing
from ecumene.common.version import code_version
from ecumene.db.connect import Connection, avoid_nested_loops, connect, scalar
from ecumene.db.fits import FitStore
from ecumene.db.freshness import FUNCTIONS, IDLE, Freshness, Subject
from ecumene.db.models import Model, ancestors, descendants, nulls
from ecumene.db.publish import publish, renew, require_balance
from ecumene.db.rows import insert_rows
from ecumene.db.runs import Run
from ecumene.db.schemas import migrate
from ecumene.db.session import Session
from ecumene.db.statistics import analyze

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
    def wanted(self) -> dict[str, str]:
        return self.run.freshness.wanted(self.models, self.off)

    def prepare(self, functions: Callable[[], str]) -> None:
        """Have this code's SQL functions, and an empty view for each idle model."""
        record = self._record()
        built, idle = record.built(), [x for x in self.models.values() if x.is_idle(self.off)]
        with record.connection.transaction():
            if built.get(FUNCTIONS) != code_version():
                self._reset(functions())
                record.write(Subject.MODEL, {FUNCTIONS: code_version()})
            else:
                idle = [x for x in idle if built.get(x.name) != IDLE]
                self._drop([x.name for x in idle])
            self._make_empty(idle)

    def prepare_empty(self, functions: str, off: Collection[str], asked: Collection[str]) -> None:
        """For `dbt run --empty`: publish results without rows, unless the study has results."""
        if not scalar(self.run.connection, "select max(published_at) from runs"):
            migrate(self.run.connection, self.run.schemas)
            results = [x for x in self.models.values() if x.published_as]
            with self._connection().transaction():
                self._reset("")
                self._make_empty(results)
            empty = {x.name: IDLE if x.is_idle(off) else "empty" for x in results}
            self._record().replace(Subject.ASKED, dict.fromkeys(asked, ""))
            publish(self._record(), results, empty, functions, None)

    def from_query(self, name: str, query: str) -> str:
        model, connection, table = self.models[name], self._connection(), self.relation(name)
        if not self._begin(model):
            return "UNCHANGED"
        with connection.transaction():
            avoid_nested_loops(connection)
            kind = f"view {table}" if model.is_view else self._table(model, table)
            done = connection.execute(f"create {kind} as ({query}\n)")
            self._end(model, connection)
        return str(done.statusmessage)

    def from_python(self, name: str, source: str) -> str:
        """Run a Python model, in one transaction."""
        model, connection = self.models[name], self._connection(python=True)
        if not self._begin(model):
            return "UNCHANGED"
        assert model.types, "a Python model's YAML must give the type of every column"
        columns = ", ".join(f'"{column}" {kind}' for column, kind in model.types.items())
        session = Session(connection, self.full_refresh, self.run.url, self._stopping)
        code: dict[str, Any] = {}
        exec(compile(source, f"{name}.py", "exec"), code)
        with connection.transaction():
            rows = code["model"](SimpleNamespace(ref=self.relation), session)
            connection.execute(f"create {self._table(model, f'{self.relation(name)} ({columns})')}")
            table = sql.Identifier(self.run.schemas.work, name)
            count = insert_rows(connection, table, model.types, rows)
            self._end(model, connection)
        return f"INSERT {count}"

    def publish(self, imbalances: str, functions: str, asked: Collection[str] | None = None) -> str:
        """`asked` are the results that a user's dbt models read, if dbt is running."""
        run, record = self.run, self._record()
        self._require_ancestors(self.models["publish"], record.built())
        run.require_current()
        if asked is not None:
            record.replace(Subject.ASKED, dict.fromkeys(asked, ""))
        if not self.full_refresh and record.is_published(asked or ()):
            renew(record, run.id)
            return "UNCHANGED"
        require_balance(record.connection, imbalances)
        if self.full_refresh:
            record.forget(Subject.RESULT)
        results = [x for x in self.models.values() if x.published_as]
        with record.connection.transaction():
            count = publish(record, results, self.wanted, functions, run.id)
            FitStore(record.connection).keep_only(record.read(Subject.FIT))
        return f"PUBLISHED {count}"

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

    def _record(self) -> Freshness:
        return Freshness(self._connection(), self.run.schemas)

    def _reset(self, functions: str) -> None:
        self._drop(None)
        for subject in Subject.MODEL, Subject.RESULT, Subject.PUBLISHED:
            self._record().forget(subject)
        self._connection().execute(functions)

    def _make_empty(self, models: list[Model]) -> None:
        typed = {x.name: x.types for x in models if x.types}
        views = [
            f"create view {self.relation(name)} as select {nulls(types)} where false"
            for name, types in typed.items()
        ]
        self._connection().execute("; ".join(views))
        self._record().write(Subject.MODEL, dict.fromkeys(typed, IDLE))

    def _drop(self, names: list[str] | None) -> None:
        """Drop some models, or all that the work schema holds."""
        connection = self._connection()
        contents = connection.execute(CONTENTS, {"schema": self.run.schemas.work, "names": names})
        for kind, found in contents.fetchall():
            self._record().forget(Subject.PUBLISHED)
            with self._dropping:  # two drops that cascade to the same views could deadlock
                connection.execute(f"drop {kind} if exists {found} cascade")

    def _begin(self, model: Model) -> bool:
        """Make way for a model, and tell whether it has to be built."""
        record, now = self._record(), self.wanted[model.name]
        built = record.built()
        if now == IDLE or (built.get(model.name) == now and not self.full_refresh):
            return False
        self._require_ancestors(model, built)
        stale = [model.name, *(descendants(self.used, model.name) if self.full_refresh else ())]
        record.forget(Subject.MODEL, stale)
        if self.full_refresh:
            record.forget(Subject.RESULT, stale)
        self._drop([model.name])
        return True

    def _require_ancestors(self, model: Model, built: dict[str, str]) -> None:
        needed = ancestors(self.used, model.name)
        if stale := sorted(x for x in needed if self.wanted[x] not in (IDLE, built.get(x))):
            raise EcumeneError(
                f"{listing(stale)} must be built first: the study or its data has changed, or the "
                "server has crashed, since the last build. Run `dbt run` without --select."
            )

    def _table(self, model: Model, definition: str) -> str:
        """Workers share a table out page by page, so few tiles go on each. Other tables get no
        workers, since no step above one that has them can have its own."""
        option = "fillfactor = 10" if "rast" in model.columns else "parallel_workers = 0"
        # No row ever changes, and `_end` analyses the table.
        return f"unlogged table {definition} with ({option}, autovacuum_enabled = false)"

    def _end(self, model: Model, connection: Connection) -> None:
        if not model.is_view:
            table = self.relation(model.name)
            for columns in model.indexes:
                connection.execute(f"create index on {table} ({', '.join(columns)})")
            analyze(connection, table)
        self.run.require_current()  # or the model may have read another run's load
        entry = {model.name: self.wanted[model.name]}
        Freshness(connection, self.run.schemas).write(Subject.MODEL, entry)
