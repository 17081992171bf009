"""Publishing: every result moves from the work schema to the study's own in one transaction.

Tables are emptied and filled, never replaced, so analysts' views and grants on them last. Rows
that are as this run would make them stay, unless somebody has edited their table.
"""

from collections.abc import Mapping

from psycopg import sql

from ecumene.common.problems import EcumeneError, listing
from ecumene.db.connect import Connection, avoid_nested_loops, configure, scalar
from ecumene.db.embedded import READER
from ecumene.db.fingerprints import (
    COMPLETE,
    IDLE,
    Fingerprints,
    built,
    digest,
    kept,
    record,
)
from ecumene.db.models import Model
from ecumene.db.result_tables import named, relations, statements
from ecumene.db.schemas import PUBLISHED, Schemas

RESULTS = """
select relname, oid, relkind = 'r' from pg_class
where relnamespace = %s::regnamespace and obj_description(oid, 'pg_class') like '%%' || %s
order by relname
"""
EDITS = ":edits"  # the part of an entry that shows them, named as no method can be
# Any edit to a row, a column or a function gives it a new transaction id, `xmin`.
STATE = "select {}, concat(count(*), ':', sum(xmin::text::bigint)) from ({}) as written"


def require_balance(connection: Connection, imbalances: str) -> None:
    """Stop if the query finds a zone whose people differ from its census."""
    if rows := connection.execute(imbalances).fetchall():
        entries = listing((f"{ledger} {entry}" for ledger, entry in rows), 5)
        raise EcumeneError(f"the ledger does not balance, so nothing was published: {entries}")


def entry_of(result: str) -> str:
    """The name in `builds` of a result as it is published."""
    return f"(published {result})"


def publish(
    connection: Connection,
    schemas: Schemas,
    results: list[Model],
    wanted: Mapping[str, Fingerprints],
    functions: str,
    run: int | None,
) -> None:
    """Publish results, which come each after its parents. The connection searches `work` first."""
    with connection.transaction():
        # Read under one search path and written under the other, a view's plain table names come
        # to mean the published tables.
        made = relations(connection, schemas.work, results)
        before, edits = built(connection, schemas.work), _edits(connection, schemas)
        configure(connection, [schemas.results])
        present, changed = relations(connection, schemas.results, results), []
        avoid_nested_loops(connection)  # many results are views until they are published
        for result in results:
            name, now, entry = result.name, wanted[result.name], before[entry_of(result.name)]
            if entry.pop(EDITS, "") != edits.get(name):
                entry = {}
            if entry != now or made[name].query:
                script = [
                    *statements(schemas, result, made[name], present.get(name), kept(entry, now))
                ]
                if result.published_as == "table" and now != IDLE:
                    script.append(f"analyze {named(schemas.results, name)}")
                connection.execute("; ".join(script))
                changed.append(name)
        connection.execute(f"set local enable_nestloop to default; {functions}")
        configure(connection, [schemas.work, schemas.raw])
        edits = renew(connection, schemas, run)
        record(connection, {entry_of(x): wanted[x] | {EDITS: edits[x]} for x in changed})


def is_published(connection: Connection, schemas: Schemas) -> bool:
    """Whether the results are those of the present load and code, and nobody has edited them."""
    entry = built(connection, schemas.work)[COMPLETE]
    return bool(entry) and entry == _entry(_edits(connection, schemas))


def renew(connection: Connection, schemas: Schemas, run: int | None) -> dict[str, str]:
    """Record the results as a run's, and let the read-only login see them. Gives their `_edits`."""
    results = f'"{schemas.results}"'
    with connection.transaction():
        if scalar(connection, "select to_regrole(%s)", READER):
            published = [x for x, *_ in connection.execute(RESULTS, [schemas.results, PUBLISHED])]
            names = ", ".join(named(schemas.results, x) for x in ["runs", *published])
            connection.execute(
                f"grant usage on schema {results} to {READER}; grant select on {names} to {READER}"
            )
        if run is not None:
            connection.execute(f"""
                update {results}.runs set published_at = now() where run_id = {run};
                insert into {results}.metric_history
                select {run}, now(), workflow, model, year, scope, group_name, metric, value,
                    higher_is_better
                from {results}.scores where zone_id is null
            """)
        edits = _edits(connection, schemas)
        if run is not None:
            record(connection, {COMPLETE: _entry(edits)})
    return edits


def _edits(connection: Connection, schemas: Schemas) -> dict[str, str]:
    """For each published relation, and for the functions, a text that any edit changes."""
    own = f"select xmin from pg_proc where pronamespace = '{schemas.results}'::regnamespace"
    queries = [STATE.format("''", own)]
    for name, oid, is_table in connection.execute(RESULTS, [schemas.results, PUBLISHED]):
        rows = named(schemas.results, name) if is_table else f"pg_rewrite where ev_class = {oid}"
        columns = f"pg_attribute where attrelid = {oid}"
        own = f"select xmin from {rows} union all select xmin from {columns}"
        queries.append(STATE.format(sql.quote(name), own))
    return dict(connection.execute(" union all ".join(queries)).fetchall())


def _entry(edits: dict[str, str]) -> Fingerprints:
    return {EDITS: digest(sorted(edits.items()))}
