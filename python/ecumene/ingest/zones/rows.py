"""The rows of a census's table that `where` keeps, and those left out that can check them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ecumene.common.progress import say
from ecumene.geo.grid import Array
from ecumene.ingest.readers import labels as words
from ecumene.ingest.readers.batches import Batch, joined
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.zones.doubts import are_dates
from ecumene.ingest.zones.parts import MOST_LABELS, MOSTLY
from ecumene.study.inputs import TableFormat
from ecumene.study.zones import Census

FEW = 25  # labels. More parts than that are not read just to check their total.


class CensusRows(NamedTuple):
    table: Table
    # By a column of `where`: the totals of the parts that it keeps, or the parts of its total.
    witnesses: dict[str, Table]


def census_rows(batches: Iterable[Batch], census: Census) -> CensusRows:
    found: dict[str, list[Batch]] = {column: [] for column in census.where}

    def watched() -> Iterator[Batch]:
        for batch in batches:
            table = batch.table
            kept = {column: table.among(column, x) for column, x in census.where.items()}
            misses = np.sum([~x for x in kept.values()], axis=0)
            for column, values in census.where.items():
                near = table.take((misses == 1) & ~kept[column])
                if (is_witness := _are_witnesses(near.texts(column), values, column)).any():
                    found[column].append(Batch(near.take(is_witness)))
            yield batch

    table = joined(watched(), census).table
    return CensusRows(table, {k: joined(x, TableFormat()).table for k, x in found.items() if x})


def _are_witnesses(texts: Array, kept: list[str], column: str) -> Array:
    labels = [*pd.unique(texts)]
    whos = words.read_labels([*labels, *kept], column) if len(labels) <= MOST_LABELS else {}
    if all(map(words.is_total, kept)):
        wanted = [k for k, x in whos.items() if x.sex and not x.is_aged]
        if not words.are_everybody([whos[x] for x in wanted]):
            wanted = labels if len(labels) <= FEW else []
    else:
        is_plain = any(x.sex or x.is_aged for x in whos.values())
        wanted = [
            x for x in whos if words.is_total(x) and (is_plain or words.has_word(words.TOTAL, x))
        ]
    return pd.Series(texts).isin(wanted).to_numpy()


def filled_down(batches: Iterable[Batch], columns: list[str]) -> Iterator[Batch]:
    """With each id repeated in the blank cells under it, if most ids have such cells.

    That is how a merged cell is stored. Labels may be merged too, and counts never are.
    """
    merged: list[str] | None = None
    above: dict[str, object] = {}
    for batch in batches:
        table = batch.table
        if merged is None and (merged := _merged(table, columns)):
            say(f"Took each blank `{merged[0]}` in {table.name} for the one above it")
        if merged:
            is_kept = _is_apart(table, merged)
            table.frame = table.frame.copy()
            for name in merged:
                cells = table.column(name).astype(object).mask(table.texts(name) == "")
                filled = pd.Series([above.get(name), *cells], dtype="string").ffill()[1:]
                table.frame[cells.name] = np.where(is_kept, cells, filled.fillna(""))
                above[name] = filled.iloc[-1] if len(filled) else above.get(name)
        yield batch


def _merged(table: Table, ids: list[str]) -> list[str]:
    """The columns whose cells are merged down: ids, and labels of which nearly all are so."""
    has_blanks = (table.frame.select_dtypes([object, "string"]) == "").sum() > 1
    names = [x for x in table.names if table.names.count(x) == 1 and has_blanks.get(x, False)]
    is_row = ~_is_apart(table, ids) if names else np.array([], bool)
    found, own = list[str](), {*map(table.name_of, ids)}
    for name in sorted(filter(None, names), key=lambda x: x not in own):
        texts = table.texts(name)[is_row]
        is_blank, labels = texts == "", set(texts) - {""}
        runs, least = (is_blank[1:] & ~is_blank[:-1]).sum(), 0.5 if name in own else MOSTLY
        if runs < max(2, least * (~is_blank).sum()):
            continue
        is_worded = bool(found) and not any(x[0].isdigit() for x in labels)
        whos = words.read_labels(labels).values() if len(labels) <= MOST_LABELS else ()
        is_grouping = are_dates(texts) or 2 * sum(bool(x.sex or x.is_aged) for x in whos) >= len(
            labels
        )
        if name in own or (not is_blank[0] and (is_worded or is_grouping)):
            found.append(name)
    return found


def _is_apart(table: Table, ids: list[str]) -> Array:
    """The rows that are no part of the one above: notes, and a total that stands only once."""
    cells = pd.DataFrame(table.all_texts())
    others = cells.drop(columns=[x for x in cells if x in map(table.name_of, ids)])
    is_note = ~others.apply(lambda x: x.str.match(r"[-\d]|.{1,2}$")).any(axis=1)
    is_total = others.apply(lambda x: x.str.contains(rf"(?i)\b(?:{words.TOTAL})\b")).any(axis=1)
    return np.asarray(is_note | (is_total & (is_total.sum() == 1)))
