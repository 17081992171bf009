"""Publishing: every result moves from the work schema to the study's own in one transaction.

Tables are emptied and filled, never replaced, so analysts' views and grants on them last.
"""

from collections.abc import Mapping, Sequence

from psycopg import sql

from ecumene.common.problems import EcumeneError, InputError, listing
from ecumene.db.connect import Connection, configure, scalar
from ecumene.db.embedded import READER
from ecumene.db.models import Model
from ecumene.db.schemas import PUBLISHED, Schemas, column_types, comment_on

RESULTS = """
select oid::regclass::text, relkind = 'r' from pg_class
where relnamespace = %s::regnamespace and obj_description(oid, 'pg_class') like '%%' || %s
order by relname
"""
# Any edit to a row, a column or a function gives it a new transaction id, `xmin`.
ROWS = "select concat(count(*), ':', sum(xmin::text::bigint)) from {}"
DEFINITIONS = """
select concat(count(*), ':', sum(xmin::text::bigint)) from (
    select xmin from pg_attribute where attrelid = any(%s::regclass[])
    union all select xmin from pg_rewrite where ev_class = any(%s::regclass[])
    union all select xmin from pg_proc where pronamespace = %s::regnamespace
) as definitions
"""


def require_balance(connection: Connection, imbalances: str) -> None:
    """Stop if the query finds a zone whose people differ from its census."""
    if rows := connection.execute(imbalances).fetchall():
        entries = listing((f"{ledger} {entry}" for ledger, entry in rows), 5)
        raise EcumeneError(f"the ledger does not balance, so nothing was published: {entries}")


def publish(
    connection: Connection, schemas: Schemas, results: list[Model], functions: str, run: int | None
) -> None:
    """Publish results, which come each after its parents. The connection searches `work` first."""
    with connection.transaction():
        # Read under one search path and written under the other, a view's plain table names come
        # to mean the published tables.
        queries = {
            x.name: scalar(connection, "select pg_get_viewdef(%s::regclass)", _work(schemas, x))
            for x in results
            if x.published_as == "view"
        }
        configure(connection, [schemas.results])
        for result in results:
            _publish(connection, schemas, result, queries.get(result.name))
        connection.execute(functions)
        renew(connection, schemas, run)
        configure(connection, [schemas.work, schemas.raw])


def is_published(connection: Connection, schemas: Schemas) -> bool:
    """Whether the results are those of the present load and code, and nobody has edited them."""
    query = f"select model from \"{schemas.raw}\".builds where model like 'publish %'"
    entry = scalar(connection, query)
    return entry is not None and entry == _entry(connection, schemas)


def renew(connection: Connection, schemas: Schemas, run: int | None) -> None:
    """Record the results as a run's, and let the read-only login see them."""
    results, raw = f'"{schemas.results}"', f'"{schemas.raw}"'
    with connection.transaction():
        if scalar(connection, "select to_regrole(%s)", READER):
            names = ", ".join([f"{results}.runs", *_relations(connection, schemas)])
            connection.execute(
                f"grant usage on schema {results} to {READER}; grant select on {names} to {READER}"
            )
        if run is not None:
            connection.execute(f"""
                update {results}.runs set published_at = now() where run_id = {run};
                insert into {results}.metric_history
                select {run}, now(), workflow, model, year, scope, group_name, metric, value,
                    higher_is_better
                from {results}.scores where zone_id is null;
                delete from {raw}.builds where model like 'publish %'
            """)
            entry = _entry(connection, schemas)
            connection.execute(f"insert into {raw}.builds values (%s)", [entry])


def _relations(connection: Connection, schemas: Schemas) -> dict[str, bool]:
    """The published relations, and whether each is a table."""
    return dict(connection.execute(RESULTS, [schemas.results, PUBLISHED]).fetchall())


def _entry(connection: Connection, schemas: Schemas) -> str:
    """The entry of `builds` for the results as they stand."""
    relations = _relations(connection, schemas)
    parts = [ROWS.format(name) for name, is_table in relations.items() if is_table]
    query = f"select md5(concat_ws(' ', {', '.join(f'({x})' for x in [*parts, DEFINITIONS])}))"
    return f"publish {scalar(connection, query, [*relations], [*relations], schemas.results)}"


def _work(schemas: Schemas, result: Model) -> str:
    return sql.Identifier(schemas.work, result.name).as_string()


def _publish(connection: Connection, schemas: Schemas, result: Model, query: str | None) -> None:
    name = sql.Identifier(schemas.results, result.name)
    target, source = name.as_string(), _work(schemas, result)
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
            count += connection.execute(f"delete from {target}").rowcount if present else 0
            copy = f"insert into {target} ({names}) select {names} from {source}"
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
        connection.execute(f"comment on column {table}.tile_id is 'A key, new with each run.'")


def _index(
    connection: Connection, table: str, types: Mapping[str, str], indexes: Sequence[Sequence[str]]
) -> None:
    for columns in indexes:
        connection.execute(f"create index on {table} ({', '.join(columns)})")
    for column, kind in types.items():
        if kind.startswith("geometry"):
            connection.execute(f'create index on {table} using gist ("{column}")')
