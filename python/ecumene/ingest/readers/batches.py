"""Rows in batches, which is how every source gives them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ecumene.common.problems import InputError, listing, suggestion
from ecumene.common.progress import say
from ecumene.geo.grid import Bounds
from ecumene.ingest.readers.columns import Table, heading, text_of
from ecumene.study.inputs import Input, TableFormat
from ecumene.study.zones import Census

BATCH = 100_000  # rows
MOST_ROWS = 20_000_000  # of a table that is held whole


class Request(NamedTuple):
    """What to read."""

    form: TableFormat
    columns: Sequence[str] = ()  # that must be there
    hoped_for: Sequence[str] = ()
    shapes: bool = False  # whether the geometry is wanted
    narrow: bool = False  # whether columns that it does not name may be left out
    # Whether a box, in the CRS that the source states, may hold anything of use.
    is_near: Callable[[object, Bounds], bool] | None = None

    def key(self, name: str) -> str | None:
        """A key that only spatial inputs have."""
        return getattr(self.form, name, None)

    def among(self, names: Sequence[str]) -> list[str]:
        """The columns to read. If one is missing, a message will need them all."""
        required, found = set(map(heading, self.columns)), set(map(heading, names))
        if not self.narrow or required - found or any(x[:1] == "#" for x in self.hoped_for):
            return list(names)
        return [x for x in names if heading(x) in required | set(map(heading, self.hoped_for))]

    def spatial_column(self, names: Sequence[str], source: str) -> str | None:
        """The one among the columns of shapes or rasters that is meant, if there are any."""
        if (named := self.key("geometry")) and names and named not in names:
            raise InputError(f"{source} has no shapes in `{named}`. {suggestion(named, names)}")
        if not named and len(names) > 1:
            raise InputError(
                f"{source} has shapes in {listing(names)}. Name one, as in `geometry: {names[0]}`."
            )
        return (named or names[0]) if names else None


class Batch(NamedTuple):
    table: Table
    wkb: pa.Array | None = None  # if shapes were asked for, and the source stores them as such
    crs: object = None  # anything that pyproj reads
    total: int | None = None  # the rows that will be read from this file, if that is known
    skipped: int = 0  # rows left unread just before these, since they lie far away


def numbered(frame: pd.DataFrame, before: int, name: str, form: TableFormat) -> Table:
    """A table of the rows that follow `before` others."""
    return Table(frame.set_axis(range(before + 1, before + len(frame) + 1)), name, form)


def to_frame(table: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    """Long whole numbers stay whole beside a null, where floats would round them."""
    whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    frame = table.to_pandas(ignore_metadata=True, types_mapper=whole.get)
    return frame if len(frame) == len(table) else frame.reindex(range(len(table)))


def joined(batches: Iterable[Batch], form: TableFormat, most: int | None = None) -> Batch:
    """The rows that `where` keeps, as one batch."""
    where = Filter(form.where if isinstance(form, Input) else {})
    kept, count, most = [], 0, most or MOST_ROWS
    for batch in batches:
        chosen = where.rows(batch.table)
        wkb = None if batch.wkb is None else batch.wkb.filter(chosen).cast(pa.large_binary())
        kept.append(batch._replace(table=batch.table.take(chosen), wkb=wkb))
        if (count := count + chosen.sum()) > most:
            what = "rows" if wkb is None else "features"
            raise InputError(
                f"{batch.table.name} holds more than {most:,} {what}, which is the limit"
            )
    first, frames = kept[0], [x.table.frame for x in kept if len(x.table)] or [kept[0].table.frame]
    where.finish(first.table.name, is_strict=isinstance(form, Census))
    if not all(x.columns.equals(frames[0].columns) for x in frames):
        frames = [x.loc[:, ~x.columns.duplicated()] for x in frames]
    frame = pd.concat(frames)
    first.table.frame = frame if frame.index.is_unique else frame.set_axis(range(1, count + 1))
    shapes = [x.wkb for x in kept if x.wkb is not None]
    return first._replace(wkb=pa.concat_arrays(shapes) if shapes else None)


class Filter:
    """The rows that `where` keeps, batch by batch."""

    def __init__(self, where: dict[str, list[str]]) -> None:
        self.where, self._has_rows = where, False
        self._seen: dict[str, set[str]] = {column: set() for column in where}
        self._absent = {column: values for column, values in where.items() if values[1:]}

    def rows(self, table: Table) -> np.ndarray:
        chosen = np.ones(len(table), bool)
        for column, values in self.where.items():
            chosen &= table.among(column, values)
            if not (self._has_rows or table.is_private) and len(self._seen[column]) < 100:
                self._seen[column].update(map(text_of, table.column(column).unique()[:100]))
        self._has_rows |= bool(chosen.any())
        for column, values in self._absent.items():
            if values:
                kept = table.take(chosen)
                distinct = kept.take(~kept.column(column).duplicated().to_numpy())
                self._absent[column] = [x for x in values if not distinct.among(column, [x]).any()]
        return chosen

    def finish(self, name: str, is_strict: bool = False) -> None:
        """A value that no kept row has is likely misspelt. Only if `is_strict` is that refused."""
        if self.where and not self._has_rows:
            held = (f" `{k}` holds {listing(sorted(v), 20)}." for k, v in self._seen.items() if v)
            raise InputError(f"`where` keeps no row of {name}.{''.join(held)}")
        for column, absent in self._absent.items():
            if absent:
                fix = suggestion(absent[0], sorted(self._seen[column] - {*self.where[column]}))
                text = f"`where` lists {listing(absent)} for `{column}`, but keeps no such row of"
                if is_strict:
                    raise InputError(f"{text} {name}. Correct or remove that. {fix}")
                say(f"{text} {name}")
