"""The keys of a census: which columns count people, in which years, and which rows to keep."""

import itertools
import re
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError, listing
from ecumene.geo.grid import Array
from ecumene.ingest.init import words
from ecumene.ingest.init.joins import Join, id_columns
from ecumene.ingest.init.text import Guess, Keys, value_of
from ecumene.ingest.readers import files
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.zones.totals import are_dates, is_crossed, named_total, total_label, year_in

NOBODY = set("-–—")  # in official tables a dash means none, and other marks mean unknown


def table_census(table: Table, file: str, join: Join) -> tuple[Keys, set[int]] | None:
    """The keys of a census in a table of its own, with its years if they are known."""
    rows, ids = table.take(join.is_zone), join.ids[join.is_zone]
    if not (counts := _counts(rows, file, join.columns, any_name=True)):
        return None
    keys: Keys = {"id": join.columns if join.columns[1:] else join.columns[0]}
    if join.pattern:
        keys["id_pattern"] = Guess(join.pattern, "the polygons' ids lack this prefix")
    # One other row is likely the nation's, which needs no key.
    if join.has_every_zone and (others := len(set(join.ids[~join.is_zone]) - {""})) > 1:
        keys["only_zones"] = Guess(True, f"{others:,} other ids have no polygon")
    return keys | counts[0] | _for_repeats(rows, ids, counts[0]), counts[1]


def _for_repeats(table: Table, ids: Array, counts: Keys) -> Keys:
    """For several rows to a zone and year: keep their totals, or else add them up."""
    year, counted = value_of(counts.get("year")), value_of(counts["population"])
    sets = pd.Series(ids + "@" + (table.texts(year) if isinstance(year, str) else ""))
    if not sets.duplicated().any():
        return {}
    varying = {
        name: texts
        for name, texts in id_columns(table).items()
        if name != counted and pd.Series(texts).groupby(sets).nunique().max() > 1
    }
    people = numbers_in(table).get(str(counted), np.zeros(len(table)))
    labels = {name: _whole(x, people, sets.to_numpy()) for name, x in varying.items()}
    totals = {name: label for name, label in labels.items() if label is not None}
    keys: Keys = {"where": Guess(totals, "these rows hold the totals")} if totals else {}
    kept = np.all([sets.notna(), *(varying[name] == x for name, x in totals.items())], axis=0)
    if sets[kept].duplicated().any():
        keys["sum"] = Guess(True, "a zone has several rows; if they overlap, choose with `where`")
        groups = [x for x in varying if x not in totals and words.suggests(words.SEX_OR_AGE, x)]
        if groups and "groups" not in counts:
            keys["groups_from"] = Guess(groups, "these columns name the groups")
    return keys


def _whole(labels: Array, people: Array, sets: Array) -> str | None:
    """The label of the rows that count everybody: a total, or people among other measures."""
    distinct = sorted(set(labels))
    measures = [x for x in distinct if words.suggests(words.PEOPLE, x)]
    for find in named_total, total_label:
        if (label := find(labels, people, sets)) is not None:
            return label
    return measures[0] if len(measures) == 1 and is_crossed(labels, sets) else None


def _years(table: Table, ids: list[str]) -> dict[str, set[int]]:
    """The columns that date the rows, by their heading or by giving each zone the same dates."""
    zones, found = np.sum([table.texts(x) for x in ids], axis=0), {}
    for name in filter(None, table.names):
        with suppress(InputError):
            texts = table.texts(name)
            if name in ids or not are_dates(texts):
                continue
            years = set(map(year_in, set(texts) - {""}))
            is_past = max(years) <= date.today().year
            if words.suggests(words.YEAR, name) or (is_past and is_crossed(texts, zones)):
                found[name] = years
    return found


def own_census(table: Table, file: str, id_column: str) -> tuple[Keys, set[int]] | None:
    """The keys of a census in the polygons' own columns, with its years if they are known."""
    if not (counts := _counts(table, file, [id_column])):
        return None
    keys, years = counts
    if (column := value_of(keys["population"])) in table and not isinstance(keys.get("year"), str):
        given = pd.Series(table.texts(column)).replace("", None)
        if given.groupby(table.texts(id_column)).nunique().max() > 1:
            keys["sum"] = Guess(True, "the polygons of one zone have different counts")
    return keys, years


def _marks(table: Table, columns: list[str], numbers: dict[str, Array]) -> Keys:
    """The keys for the words and negative numbers that stand among counts."""
    texts = [x for c in columns for x in table.texts(c)[np.isinf(numbers[c]) | (numbers[c] < 0)]]
    found = {
        "zero": Guess(sorted(set(texts) & NOBODY), "a dash is taken for nobody"),
        "nodata": Guess(
            list(map(_as_mark, sorted(set(texts) - NOBODY)[:5])),
            "use `zero` for a mark that means nobody",
        ),
    }
    return {key: marks for key, marks in found.items() if marks.value}


def _as_mark(text: str) -> str | int:
    return int(text) if re.fullmatch(r"-\d+", text) else text


def numbers_in(table: Table) -> dict[str, Array]:
    """The columns that hold mostly numbers, with infinity for a mark among them.

    One such as `1.234` is among them, for `check` to ask about.
    """
    readers = [
        table,
        Table(table.frame, table.name, table.form.model_copy(update={"decimal": "."})),
    ]
    found: dict[str, Array] = {}
    for name, reader in itertools.product(filter(None, table.names), readers):
        with suppress(InputError):
            values = reader.without_flags(name)[0].numbers(name, lenient=True)
            if name not in found and np.isfinite(values).sum() > np.isinf(values).sum():
                found[name] = values
    return found


def _counts(
    table: Table, file: str, ids: list[str], any_name: bool = False
) -> tuple[Keys, set[int]] | None:
    """The keys for counts, groups, marks and `year`, with the census's years if they are known."""
    numbers = {name: x for name, x in numbers_in(table).items() if name not in ids}
    dated = _years(table, ids)
    merits = {
        name: (
            words.suggests(words.PEOPLE, name),
            words.suggests(words.TOTAL, name),
            x[np.isfinite(x)].sum(),
        )
        for name, x in numbers.items()
        if name not in dated and not words.suggests(f"{words.RATIO}|{words.ID}", name)
    }
    best = max(merits, key=merits.__getitem__, default=None)
    if best is None or not (any_name or merits[best][0]):
        return None
    others = [x for x in merits if x != best]
    why = f"other columns of numbers are {listing(others, 6)}" if others else "the only count"
    keys: Keys = {"population": best if merits[best][0] and not others else Guess(best, why)}
    keys |= _marks(table, [best], numbers)
    if dated:
        column = max(dated, key=lambda name: words.suggests(words.YEAR, name))
        year = column if words.suggests(words.YEAR, column) else Guess(column, "it holds years")
        return keys | _groups(best, others, numbers) | {"year": year}, dated[column]
    pattern = re.sub(words.YEAR_IN_NAME, files.YEAR, best, count=1)
    alike = [x for x in merits if re.sub(words.YEAR_IN_NAME, files.YEAR, x, count=1) == pattern]
    whole = [x for x in alike if "nodata" not in _marks(table, [x], numbers)]
    if whole and whole != alike:
        best = max(whole)
        keys = {"population": Guess(best, "the latest year with a count for every zone")}
        keys |= _marks(table, [best], numbers)
    elif len(alike) > 1:
        keys |= _marks(table, alike, numbers)
        years = {int(re.findall(words.YEAR_IN_NAME, name)[0]) for name in alike}
        return keys | {"population": Guess(pattern, f"the columns {listing(alike, 6)}")}, years
    keys |= _groups(best, others, numbers)
    for name in best, file:
        if named := re.findall(words.YEAR_IN_NAME, name):
            return keys | {"year": Guess(int(named[-1]), f"from the name {name}")}, {int(named[-1])}
    return keys, set()


def _groups(total: str, others: list[str], numbers: dict[str, Array]) -> Keys:
    """The first columns side by side that sum to the total."""
    for start in range(len(others)):
        running = numbers[others[start]]
        for end in range(start + 1, len(others)):
            running = running + numbers[others[end]]
            if np.allclose(running, numbers[total], rtol=1e-7, equal_nan=True):
                return {"groups": Guess(others[start : end + 1], "they sum to the total")}
    return {}
