"""Publishing: every result moves from the work schema to the study's own in one transaction.

Tables are emptied and filled, never replaced, so analysts' views and grants on them last. Rows
that are as this run would make them stay, unless somebody has edited their table.
"""

from collections.abc import Mapping, Sequence

from psycopg import sql

from ecumene.common.problems import EcumeneError, InputError, listing
from ecumene.db.connect import Connection, configure, scalar
from ecumene.db.embedded import READER
from ecumene.db.fingerprints import EVERYTHING, WHOLE, Fingerprints, built, digest, kept, record
from ecumene.db.models import Model
from ecumene.db.schemas import PUBLISHED, Schemas, column_types, comment_on

RESULTS = """
select relname, oid, relkind = 'r' from pg_class
where relnamespace = %s::regnamespace and obj_description(oid, 'pg_class') like '%%' || %s
order by relname
"""
ALL = "publish"  # the model whose entry stands for all results
EDITS = ":edits"  # the part of an entry that shows them, named as no method can be
# Any edit to a row, a column or a function gives it a new transaction id, `xmin`.
STATE = "select {}, concat(count(*), ':', sum(xmin::text::bigint)) from ({}) as written"


def require_balance(connection: Connection, imbalances: str) -> None:
    """Stop if the query finds a zone whose people differ from its census."""
    if rows := connection.execute(imbalances).fetchall():
        entries = listing((f"{ledger} {entry}" for ledger, entry in rows), 5)
        raise EcumeneError(f"the ledger does not balance, so nothing was published: {entries}")


def entry_of(result: str) -> str:
    """The name in `builds` of a result as it is published. That of `publish` stands for all."""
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
        queries = {
            x.name: scalar(
                connection, "select pg_get_viewdef(%s::regclass)", _named(schemas.work, x.name)
            )
            for x in results
            if x.published_as == "view"
        }
        before, edits = built(connection, schemas.work), _edits(connection, schemas)
        configure(connection, [schemas.results])
        changed = []
        for result in results:
            entry, now = before[entry_of(result.name)], wanted[result.name]
            if entry.pop(EDITS, "") != edits.get(result.name):
                entry = {}
            if entry != now or result.name in queries:
                _publish(connection, schemas, result, queries.get(result.name), kept(entry, now))
                changed.append(result.name)
        connection.execute(functions)
        configure(connection, [schemas.work, schemas.raw])
        edits = renew(connection, schemas, run)
        with connection.pipeline():
            for name in changed:
                record(connection, entry_of(name), wanted[name] | {EDITS: edits[name]})


def is_published(connection: Connection, schemas: Schemas) -> bool:
    """Whether the results are those of the present load and code, and nobody has edited them."""
    entry = built(connection, schemas.work)[entry_of(ALL)]
    return bool(entry) and entry == _entry(connection, _edits(connection, schemas))


def renew(connection: Connection, schemas: Schemas, run: int | None) -> dict[str, str]:
    """Record the results as a run's, and let the read-only login see them. Gives their `_edits`."""
    results = f'"{schemas.results}"'
    with connection.transaction():
        if scalar(connection, "select to_regrole(%s)", READER):
            published = [x for x, *_ in connection.execute(RESULTS, [schemas.results, PUBLISHED])]
            names = ", ".join(_named(schemas.results, x) for x in ["runs", *published])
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
            record(connection, entry_of(ALL), _entry(connection, edits))
    return edits


def _edits(connection: Connection, schemas: Schemas) -> dict[str, str]:
    """For each published relation, and for the functions, a text that any edit changes."""
    own = f"select xmin from pg_proc where pronamespace = '{schemas.results}'::regnamespace"
    queries = [STATE.format("''", own)]
    for name, oid, is_table in connection.execute(RESULTS, [schemas.results, PUBLISHED]):
        rows = _named(schemas.results, name) if is_table else f"pg_rewrite where ev_class = {oid}"
        columns = f"pg_attribute where attrelid = {oid}"
        own = f"select xmin from {rows} union all select xmin from {columns}"
        queries.append(STATE.format(sql.quote(name), own))
    return dict(connection.execute(" union all ".join(queries)).fetchall())


def _entry(connection: Connection, edits: dict[str, str]) -> Fingerprints:
    load = scalar(connection, "select fingerprint from scopes where scope = %s", EVERYTHING)
    return {WHOLE: digest(load, sorted(edits.items()))}


def _named(schema: str, name: str) -> str:
    return sql.Identifier(schema, name).as_string()


def _publish(
    connection: Connection, schemas: Schemas, result: Model, query: str | None, keep: list[str]
) -> None:
    """Publish a view by its query, or a table less the rows of the methods to `keep`."""
    name = sql.Identifier(schemas.results, result.name)
    target, source = name.as_string(), _named(schemas.work, result.name)
    wanted, present = column_types(connection, source), column_types(connection, target)
    comment = scalar(connection, "select obj_description(to_regclass(%s), 'pg_class')", target)
    if present and not (comment or "").endswith(PUBLISHED):
        raise InputError(
            f"{schemas.results}.{result.name} was not made by Ecumene, and a result needs its "
            "name. Rename it, and run again."
        )
    changed = [x for x in present if x != "tile_id" and present[x] != wanted.get(x)]
    if changed:
        found = [
            f"`{x}` is {present[x]}, not {wanted[x]}" if x in wanted else f"`{x}` is not Ecumene's"
            for x in changed
        ]
        raise InputError(
            f"the columns of {schemas.results}.{result.name} were changed, so nothing was "
            f"published: {listing(found)}. Undo that, and keep columns of your own in a table or "
            "view beside it."
        )
    # Changing a definition would wait for every reader, so it is done only where one differs.
    if query is not None:
        if query != scalar(connection, "select pg_get_viewdef(to_regclass(%s))", target):
            connection.execute(f"create or replace view {target} as {query}")
    else:
        if not present:
            _create(connection, target, source, has_tiles="raster" in wanted.values())
        for column in wanted if present else ():
            if column not in present:
                connection.execute(f'alter table {target} add "{column}" {wanted[column]}')
        count = 0
        if result.published_as != "log":
            names = ", ".join(f'"{column}"' for column in wanted)
            due = f"where {result.per} <> all({sql.quote(keep)}::text[])" if keep else ""
            count += connection.execute(f"delete from {target} {due}").rowcount if present else 0
            copy = f"insert into {target} ({names}) select {names} from {source} {due}"
            count += connection.execute(copy).rowcount
        if not present:
            _index(connection, target, wanted, result.indexes)
        if count:
            connection.execute(f"analyze {target}")
    description = f"{result.description.strip()} {PUBLISHED}"
    if description != comment or wanted.keys() - present.keys():
        with connection.pipeline():
            comment_on(connection, "table" if query is None else "view", name, description)
            for column, (_, text) in result.columns.items():
                place = sql.Identifier(schemas.results, result.name, column)
                comment_on(connection, "column", place, text.strip())


def _create(connection: Connection, table: str, like: str, has_tiles: bool) -> None:
    # Without a key, GDAL finds a tile by its place alone, and may take another map's.
    key = ", tile_id bigserial primary key" if has_tiles else ""
    connection.execute(f"create table {table} (like {like}{key})")
    if has_tiles:
        connection.execute(f"comment on column {table}.tile_id is 'A key, which a run may change.'")


def _index(
    connection: Connection, table: str, types: Mapping[str, str], indexes: Sequence[Sequence[str]]
) -> None:
    for columns in indexes:
        connection.execute(f"create index on {table} ({', '.join(columns)})")
    for column, kind in types.items():
        if kind.startswith("geometry"):
            connection.execute(f'create index on {table} using gist ("{column}")')
