"""Tables and queries in the study's database. They are read in read-only transactions."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import psycopg
import pyarrow as pa
from psycopg import sql

from ecumene.common.problems import InputError
from ecumene.db.connect import OWN_PATH, Connection, connect, database_url, scalar
from ecumene.ingest.readers import files, postgis_rasters, rasters
from ecumene.ingest.readers.batches import BATCH, Batch, Request, numbered, to_frame
from ecumene.ingest.sources import Source
from ecumene.study.inputs import SpatialInput

SHAPES, RASTER = ("geometry", "geography"), "raster"
# Columns of any other type are read as text.
ARROW_TYPES = {
    **dict.fromkeys(["int2", "int4", "int8"], pa.int64()),
    **{"float4": pa.float32(), "float8": pa.float64(), "bool": pa.bool_()},
}
TILES_AT_ONCE = 16

# The login's own schemas come first, as in any other client, and as before `ecumene env`.
PREPARE = f"""
select
    set_config('search_path', concat_ws(', ', nullif({OWN_PATH}, ''), nullif(setting, '')), true),
    set_config('extra_float_digits', '3', true), set_config('cursor_tuple_fraction', '1', true)
from pg_settings where name = 'search_path'
"""
CRS_OF = """
select case when auth_name in ('EPSG', 'ESRI') then auth_name || ':' || auth_srid
    else coalesce(nullif(trim(srtext), ''), proj4text) end
from spatial_ref_sys where srid = %s
"""
RELATIONS = """
select oid::regclass::text, relname from pg_class
where relkind in ('r', 'p', 'v', 'm', 'f') and case cardinality(%(parts)s::text[])
    when 1 then pg_table_is_visible(oid)
    else relnamespace = to_regnamespace(quote_ident((%(parts)s::text[])[1])) end
"""


@contextmanager
def _reading(name: str) -> Iterator[Connection]:
    with connect(database_url()) as connection:
        connection.read_only = True
        try:
            with connection.transaction(force_rollback=True):
                connection.execute(PREPARE)
                yield connection
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error)
            hint = f" {error.diag.message_hint}" if error.diag.message_hint else ""
            if isinstance(error, psycopg.errors.UndefinedTable) and "." not in cause:
                hint += " Name its schema too. Only dbt finds a model of `ecumene_inputs` without."
            raise InputError(f"cannot read {name} from the database: {cause}.{hint}") from None


def tables_by_year(table: str) -> dict[int | None, str]:
    """The table of each year where its name holds `{year}`; else the one table, under None."""
    if files.YEAR not in table:
        return {None: table}
    with _reading(table) as connection:
        parts = scalar(connection, "select parse_ident(%s)", table.replace(files.YEAR, "_year_"))
        pattern = re.escape(parts[-1]).replace("_year_", r"(\d{4})")
        rows = connection.execute(RELATIONS, {"parts": parts}).fetchall()
    found = {int(x[1]): whole for whole, name in rows if (x := re.fullmatch(pattern, name))}
    if not found:
        raise InputError(f"no table matches {table} with a four-digit year")
    return dict(sorted(found.items()))


class DatabaseSource(Source):
    """The table or view of that name, or else the rows of a query."""

    def __init__(self, name: str, query: str | None = None) -> None:
        self.name, self._query = name, query
        self._copies: dict[str, Path] = {}
        self._folders: list[TemporaryDirectory[str]] = []

    @property
    def is_raster(self) -> bool:
        return bool(self._of_type(RASTER))

    def checksums(self) -> dict[str, str]:
        return {f"query: {self._query}" if self._query else self.name: self._digest}

    def raster(self, spec: SpatialInput) -> AbstractContextManager[rasters.RasterFile]:
        column = Request(spec).spatial_column(self._of_type(RASTER), self.name)
        assert column
        if column not in self._copies:
            self._copies[column] = self._copy(column)
        return rasters.open_raster(self._copies[column], spec)

    def _batches(self, request: Request) -> Iterator[Batch]:
        types = self._types
        found = self._of_type(*SHAPES) if request.shapes else []
        shapes = request.spatial_column(found, self.name)
        names = [x for x in types if types[x] not in (*SHAPES, RASTER)]
        if shapes or not request.shapes:  # else any column may hold them, as text
            names = request.among(names)
        kept = {*ARROW_TYPES, "numeric"}
        parts = [_on(x, "{}" if types[x] in kept else "{}::text") for x in names]
        if shapes:
            parts += [_on(shapes, "st_asbinary(st_curvetoline({}::geometry))")]
            parts += [_on(shapes, "st_srid({})")]
        before, srids, crs = 0, set[int](), None
        with _reading(self.name) as connection:
            for rows in self._selected(connection, parts, BATCH):
                columns = list(zip(*rows, strict=True)) or [()] * len(parts)
                if shapes and (new := set(columns[-1]) - srids - {None}):
                    crs = self._crs(connection, srids := srids | new)
                cells = {x: _series(columns[at], types[x]) for at, x in enumerate(names)}
                table = numbered(
                    pd.DataFrame(cells, range(len(rows))), before, self.name, request.form
                )
                yield Batch(
                    table, pa.array(columns[-2], pa.large_binary()) if shapes else None, crs
                )
                before += len(rows)

    def _copy(self, column: str) -> Path:
        """The tiles of a raster column as one GeoTIFF, which lasts as long as this source."""
        self._folders.append(TemporaryDirectory(prefix="ecumene_"))
        path = Path(self._folders[-1].name, self.name.replace("/", " "))
        with _reading(self.name) as connection:
            selected = self._selected(
                connection, [_on(column, "st_asbinary({}, true)")], TILES_AT_ONCE
            )
            tiles = (wkb for rows in selected for (wkb,) in rows if wkb)
            postgis_rasters.write_tiles(path, tiles, lambda srids: self._crs(connection, srids))
        return path

    def _selected(
        self, connection: Connection, parts: list[sql.Composed], size: int
    ) -> Iterator[list[tuple[Any, ...]]]:
        """The rows in one batch or more. A cursor takes a single statement, and only a `select`."""
        with connection.cursor("source", binary=True) as cursor:
            cursor.execute(
                sql.SQL("select {} from {}").format(sql.SQL(", ").join(parts), self._rows)
            )
            yield cursor.fetchmany(size)
            while rows := cursor.fetchmany(size):
                yield rows

    def _crs(self, connection: Connection, srids: set[int]) -> str | None:
        if len(srids) > 1:
            raise InputError(
                f"{self.name} mixes the SRIDs {sorted(srids)}. Bring them to one with ST_Transform "
                "in a `query`."
            )
        return scalar(connection, CRS_OF, *srids)

    def _of_type(self, *types: str) -> list[str]:
        return [name for name, kind in self._types.items() if kind in types]

    @cached_property
    def _rows(self) -> sql.Composed:
        """The names of dbt's `ecumene_inputs` stand for those models, wherever they are built."""
        with _reading(self.name) as connection:
            setting = scalar(connection, "select current_setting('ecumene.inputs', true)")
            inputs: dict[str, str] = json.loads(setting or "{}")
            text = re.sub(r"(;\s*(--[^\n']*\s*)*)+$", "", (self._query or "").strip())
            if not text:
                named = "select %s::regclass::text"
                text = f"table {inputs.get(self.name) or scalar(connection, named, self.name)}"
        if models := [
            f"{sql.Identifier(name).as_string()} as not materialized (table {relation})"
            for name, relation in inputs.items()
            if name in (self._query or "")
        ]:
            text = f"with {', '.join(models)} select * from ({text}\n) as own"
        return sql.SQL("({}\n) as source").format(sql.SQL(text))

    @cached_property
    def _types(self) -> dict[str, str]:
        """The name of each column's type."""
        with _reading(self.name) as connection, connection.cursor("source", binary=True) as cursor:
            cursor.execute(sql.SQL("select * from {} limit 0").format(self._rows))
            columns = cursor.description or []
            query = "select typname from pg_type where oid = %s"
            types = {x.name: scalar(connection, query, x.type_code) for x in columns}
        if len(types) < len(columns):
            raise InputError(f"{self.name} has two columns of one name; rename one with `as`")
        return types

    @cached_property
    def _digest(self) -> str:
        """The server adds up a hash of each row, so their order does not matter."""
        parts = [sql.Composed([sql.SQL("count(*), sum(hashtextextended(row(source.*)::text, 0))")])]
        with _reading(self.name) as connection:
            [rows] = self._selected(connection, parts, 1)
        return hashlib.sha256(repr((self._types, rows)).encode()).hexdigest()


def _on(column: str, expression: str) -> sql.Composed:
    return sql.SQL(expression).format(sql.Identifier(column))


def _series(values: tuple[Any, ...], kind: str) -> pd.Series:
    if kind not in ARROW_TYPES:
        return pd.Series(values, dtype=object)
    return to_frame(pa.table({"values": pa.array(values, ARROW_TYPES[kind])}))["values"]
