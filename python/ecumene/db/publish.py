"""Publishing: every result moves from the work schema to the study's own in one transaction.

Tables are emptied and filled, never replaced, so analysts' views and grants on them last.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from psycopg import sql

from ecumene.common.problems import EcumeneError, InputError, listing
from ecumene.db.connect import Connection, configure, scalar
from ecumene.db.embedded import READER
from ecumene.db.schemas import Schemas, column_types, comment_on

MARK = "Published by Ecumene."  # ends the comment of each relation that it may empty


class Result(NamedTuple):
    name: str
    is_view: bool
    description: str
    columns: Mapping[str, str]  # their descriptions
    indexes: Sequence[Sequence[str]]


def require_balance(connection: Connection, imbalances: str) -> None:
    """Stop if the query finds a zone whose people differ from its census."""
    if rows := connection.execute(imbalances).fetchall():
        entries = listing((f"{ledger} {entry}" for ledger, entry in rows), 5)
        raise EcumeneError(f"the ledger does not balance, so nothing was published: {entries}")


def publish(
    connection: Connection, schemas: Schemas, results: list[Result], functions: str, run: int | None
) -> None:
    with connection.transaction():
        # Read under one search path and written under the other, a view's plain table names come
        # to mean the published tables.
        configure(connection, [schemas.work])
        queries = {
            x.name: scalar(connection, "select pg_get_viewdef(%s::regclass)", _work(schemas, x))
            for x in results
            if x.is_view
        }
        configure(connection, [schemas.results])
        for result in sorted(results, key=lambda result: result.is_view):
            _publish(connection, schemas, result, queries.get(result.name))
        connection.execute(functions)
        connection.execute("update runs set published_at = now() where run_id = %s", [run])
        if scalar(connection, "select to_regrole(%s)", READER):
            names = ["runs", *(result.name for result in results)]
            connection.execute(
                sql.SQL("grant usage on schema {0} to {1}; grant select on {2} to {1}").format(
                    sql.Identifier(schemas.results),
                    sql.Identifier(READER),
                    sql.SQL(", ").join(map(sql.Identifier, names)),
                )
            )


def _work(schemas: Schemas, result: Result) -> str:
    return sql.Identifier(schemas.work, result.name).as_string()


def _publish(connection: Connection, schemas: Schemas, result: Result, query: str | None) -> None:
    name = sql.Identifier(schemas.results, result.name)
    target, source = name.as_string(), _work(schemas, result)
    wanted, present = column_types(connection, source), column_types(connection, target)
    comment = scalar(connection, "select obj_description(to_regclass(%s), 'pg_class')", target)
    if present and not (comment or "").endswith(MARK):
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
        names = ", ".join(f'"{column}"' for column in wanted)
        connection.execute(
            f"delete from {target}; insert into {target} ({names}) select {names} from {source}"
        )
        if not present:
            _index(connection, target, wanted, result.indexes)
        connection.execute(f"analyze {target}")
    description = f"{result.description.strip()} {MARK}"
    if description != comment or wanted.keys() - present.keys():
        comment_on(connection, "view" if result.is_view else "table", name, description)
        with connection.pipeline():
            for column, text in result.columns.items():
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
