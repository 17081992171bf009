"""Streams of rows, into tables and out of queries."""

import itertools
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from psycopg import sql
from psycopg.types.json import Jsonb

from ecumene.db import wkb
from ecumene.db.connect import Connection

Row = Sequence[Any]
Name = sql.Composable

BATCH = 20_000
TILE_BATCH = 32


def insert_rows(
    connection: Connection,
    table: Name,
    columns: Mapping[str, str],
    rows: Iterable[Row],
    overlap: bool = False,
) -> int:
    """Insert rows and count them. `columns` gives each one's SQL type.

    Rasters and geometries come as WKB. A table with rasters takes no arrays. Rows are drawn a
    batch at a time, so whatever yields them may use the same connection. If it does not, `overlap`
    has the server store tiles while the next are made.
    """
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    types = list(columns.values())
    holds_tiles, count, remaining = "raster" in types, 0, iter(rows)
    size = TILE_BATCH if holds_tiles or "bytea" in types else BATCH
    send = partial(_send_tiles if holds_tiles else _copy, connection, table, names, types)
    with ThreadPoolExecutor(1) as thread:
        sent = None
        try:
            while batch := list(itertools.islice(remaining, size)):
                count += len(batch)
                typed = zip(zip(*batch, strict=True), types, strict=True)
                plain = [*zip(*itertools.starmap(_plain, typed), strict=True)]
                if sent:
                    sent.result()
                if holds_tiles and overlap:
                    sent = thread.submit(send, plain)
                else:
                    send(plain)
        finally:  # if sending failed, that is the cause of whatever else did
            if sent:
                sent.result()
    return count


def _send_tiles(
    connection: Connection, table: Name, names: Name, types: list[str], rows: Sequence[Row]
) -> None:
    """A raster has no binary input, so COPY would need hex."""
    slots = sql.SQL(", ".join("st_rastfromwkb(%b)" if x == "raster" else "%s" for x in types))
    with connection.cursor() as cursor:
        cursor.executemany(
            sql.SQL("insert into {} ({}) values ({})").format(table, names, slots), rows
        )


def _copy(
    connection: Connection, table: Name, names: Name, types: list[str], rows: Sequence[Row]
) -> None:
    copy_in = sql.SQL("copy {} ({}) from stdin (format binary)").format(table, names)
    with connection.cursor() as cursor, cursor.copy(copy_in) as copy:
        copy.set_types(["bytea" if _travels_as_bytes(x) else x for x in types])
        for row in rows:
            copy.write_row(row)


def _travels_as_bytes(kind: str) -> bool:
    return kind in ("integer[]", "float8[]") or kind.startswith("geometry")


def _plain(column: Sequence[Any], kind: str) -> list[Any]:
    if kind in ("integer[]", "float8[]"):
        packed = iter(wkb.arrays([x for x in column if x is not None], kind == "float8[]"))
        return [None if x is None else next(packed) for x in column]
    if kind == "jsonb":
        return [None if x is None else Jsonb(x) for x in column]
    return [x.item() if isinstance(x, np.generic) else x for x in column]


def stream_rows(
    connection: Connection, query: Any, parameters: Any = None, batch: int = TILE_BATCH
) -> Iterator[tuple[Any, ...]]:
    """A query's rows, fetched a batch at a time, within a transaction."""
    with connection.cursor(f"rows_{uuid.uuid4().hex}", binary=True) as cursor:
        cursor.itersize = batch
        yield from cursor.execute(query, parameters)
