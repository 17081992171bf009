"""Bringing one published table or view up to date."""

from collections.abc import Iterator
from typing import NamedTuple

from psycopg import sql

from ecumene.common.problems import InputError, listing
from ecumene.db.connect import Connection
from ecumene.db.models import Model
from ecumene.db.retiring import RETIRED_COLUMNS, drop_retired_columns, swap
from ecumene.db.schemas import PUBLISHED, Schemas
from ecumene.db.statistics import analyze

RELATIONS = """
select relname, array_agg(array[attname, format_type(atttypid, atttypmod)] order by attnum),
    coalesce(obj_description(pg_class.oid, 'pg_class'), ''),
    case when relkind = 'v' and relname = any(%s) then pg_get_viewdef(pg_class.oid) end
from pg_class join pg_attribute on attrelid = pg_class.oid and attnum > 0 and not attisdropped
where relnamespace = %s::regnamespace and relkind not in ('i', 'S')
group by pg_class.oid, relname, relkind
"""


class Relation(NamedTuple):
    types: dict[str, str]
    comment: str
    query: str | None  # of a result that is published as a view


def relations(connection: Connection, schema: str, results: list[Model]) -> dict[str, Relation]:
    """All that a schema holds. A view's query names plainly what the search path finds."""
    views = [x.name for x in results if x.published_as == "view"]
    rows = connection.execute(RELATIONS, [views, schema])
    return {name: Relation(dict(types), *rest) for name, types, *rest in rows}


def named(*parts: str) -> str:
    return sql.Identifier(*parts).as_string()


def write_result(
    connection: Connection,
    schemas: Schemas,
    result: Model,
    built: Relation,
    present: Relation | None,
) -> None:
    """The connection searches the study's own schema first."""

    def write(present: Relation | None) -> None:
        connection.execute("; ".join(_statements(schemas, result, built, present)))
        if not built.query:
            analyze(connection, named(schemas.results, result.name))

    if present:
        _require_unaltered(schemas.results, result.name, built, present)
        drop_retired_columns(connection, result.name, {*present.types})
    if present and built.query and not present.query:  # an earlier format stored it as a table
        swap(connection, "table", named(schemas.results, result.name), lambda: write(None))
    else:
        write(present)


def _statements(
    schemas: Schemas, result: Model, built: Relation, present: Relation | None
) -> Iterator[str]:
    """Changing a definition would wait for every reader, so it is done only where one differs."""
    target = named(schemas.results, result.name)
    if built.query is None:
        yield from _table(target, named(schemas.work, result.name), result, built, present)
    elif not present or built.query != present.query:
        yield f"create or replace view {target} as {built.query}"
    description = f"{result.description.strip()} {PUBLISHED}"
    if not present or description != present.comment or built.types.keys() - present.types.keys():
        kind = "view" if built.query else "table"
        yield f"comment on {kind} {target} is {sql.quote(description)}"
        for column, (_, text) in result.columns.items():
            yield f"comment on column {target}.{named(column)} is {sql.quote(text.strip())}"


def _require_unaltered(schema: str, result: str, built: Relation, present: Relation) -> None:
    name, spare = f"{schema}.{result}", ["tile_id", *RETIRED_COLUMNS.get(result, ())]
    if not present.comment.endswith(PUBLISHED):
        raise InputError(
            f"{name} was not made by Ecumene, and a result needs its name. "
            "Rename it, and run again."
        )
    found = [
        f"`{x}` is {kind}, not {built.types[x]}" if x in built.types else f"`{x}` is not Ecumene's"
        for x, kind in present.types.items()
        if x not in spare and kind != built.types.get(x)
    ]
    if found:
        raise InputError(
            f"the columns of {name} were changed, so nothing was published: {listing(found)}. "
            "Undo that, and keep columns of your own in a table or view beside it."
        )


def _table(
    target: str,
    source: str,
    result: Model,
    built: Relation,
    present: Relation | None,
) -> Iterator[str]:
    if present:
        for column, kind in built.types.items():
            if column not in present.types:
                yield f"alter table {target} add {named(column)} {kind}"
    elif "raster" in built.types.values():
        # Without a key, GDAL finds a tile by its place alone, and may take another map's.
        yield f"create table {target} (like {source}, tile_id bigserial primary key)"
        yield f"comment on column {target}.tile_id is 'A key, which a run may change.'"
    else:
        yield f"create table {target} (like {source})"
    if result.published_as != "log":
        names = ", ".join(map(named, built.types))
        if present:
            yield f"delete from {target}"
        yield f"insert into {target} ({names}) select {names} from {source}"
    # The names are PostgreSQL's own, so a table of an earlier format gets just those that it lacks.
    shapes = [[x] for x, kind in built.types.items() if kind.startswith("geometry")]
    for columns in *result.indexes, *shapes:
        name, how = (
            named("_".join([result.name, *columns, "idx"])),
            "gist" if columns in shapes else "btree",
        )
        yield f"create index if not exists {name} on {target} using {how} ({', '.join(columns)})"
