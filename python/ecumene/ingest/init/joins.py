"""How a table's rows name the polygons: by one column, by two together, or behind a prefix."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array
from ecumene.ingest.init import words
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.zones.ids import ids_in
from ecumene.ingest.zones.matching import loose

DISTINCT = 4  # characters: shorter ids, such as 1, 2, 3, turn up in a long table by chance
PAIRED = 12  # the first columns, of which neighbours are tried together


class Join(NamedTuple):
    """A column of polygons whose values are in a table."""

    merit: tuple[float, ...]  # the greatest is taken
    zone_column: str
    columns: list[str]
    pattern: str | None
    ids: Array  # of each row
    is_zone: Array
    has_every_zone: bool


def id_columns(table: Table) -> dict[str, Array]:
    """The columns that may hold ids, as text. One without a heading goes by its place."""
    found = {}
    for at, name in enumerate(table.names, 1):
        with suppress(InputError):
            if not words.suggests(f"{words.PEOPLE}|{words.YEAR}", name):
                found[name or f"#{at}"] = table.texts(name or f"#{at}")
    return found


def best_join(zones: Table, table: Table) -> Join | None:
    """Ids are compared loosely here, so that `check` gets to explain those that differ."""
    ours = {name: set(texts) - {""} for name, texts in id_columns(zones).items()}
    loosely = {name: set(map(loose, ids)) for name, ids in ours.items()}
    joins = []
    for columns, pattern in _readings(id_columns(table), ours):
        ids = ids_in(table, columns, pattern)
        rows, distinct = pd.factorize(ids)
        codes = pd.Series(list(map(loose, distinct)), dtype=object)
        is_plain = not (columns[1:] or pattern or columns[0].startswith("#"))
        for name, wanted in loosely.items():
            shared = len(wanted.intersection(codes))
            has_all = shared == len(wanted)
            is_sure = has_all and all(len(x) >= DISTINCT for x in ours[name])
            if shared <= len(zones) / 2 or (shared <= len(codes) / 5 and not is_sure):
                continue
            if name != "fid" or columns[0].casefold() == name:
                merit = shared, is_plain, -len(codes), words.suggests(words.ID, name)
                is_zone = codes.isin(wanted).to_numpy()[rows]
                joins.append(Join(merit, name, columns, pattern, ids, is_zone, has_all))
    return max(joins, key=lambda x: x.merit, default=None)


def _readings(
    theirs: dict[str, Array], ours: dict[str, set[str]]
) -> Iterator[tuple[list[str], str | None]]:
    """The columns, and any pattern, that may give a table's ids."""
    samples = {max(ids, key=lambda x: (len(x), x), default="") for ids in ours.values()}
    for name, texts in theirs.items():
        yield [name], None
        for sample in sorted(x for x in samples if len(x) >= DISTINCT):
            longer = texts[np.array([x.endswith(sample) and x != sample for x in texts], bool)]
            if len(longer):
                yield [name], f"^{re.escape(longer[0].removesuffix(sample))}(.+)"
    yield from ((list(pair), None) for pair in itertools.pairwise(list(theirs)[:PAIRED]))
