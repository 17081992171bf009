"""The key, with its value, that would mend a census which does not fit its zones."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array
from ecumene.ingest.readers.columns import Table, heading
from ecumene.ingest.zones.totals import are_dates, is_crossed, named_total, total_label, year_in
from ecumene.study.zones import Census

MOST_COLUMNS = 12  # among which two are tried together as an id


def other_ids(table: Table, zone_ids: Array) -> str:
    """A sentence that names the column, or two, that hold the zones' ids; else nothing."""
    zones, columns = set(zone_ids), dict(_columns(table))
    first = list(columns)[:MOST_COLUMNS]
    for names in itertools.chain(zip(columns), itertools.permutations(first, 2)):
        if len(table) and zones <= set(np.sum([columns[x] for x in names], axis=0)):
            return f"To find the zones' ids, write `id: {_yaml(list(names))}` in the census."
    return ""


def for_strays(table: Table, ids: Array, zone_ids: Array) -> str:
    """A sentence on ids that have no polygon."""
    if not set(zone_ids) <= set(ids):
        fix = _pattern(set(ids), set(zone_ids)) or other_ids(table, zone_ids)
        return fix or "Correct the ids, or leave their rows out with `only_zones: true`."
    ours = pd.Series(ids).isin(zone_ids).to_numpy()
    for name, texts in _columns(table):
        values = sorted(set(texts[ours]))
        if len(values) == 1 and not (texts[~ours] == values[0]).any():
            where = _where({name: values[0]})
            return f"To leave them out, add `only_zones: true`, or `where: {where}`."
    return "To leave them out, add `only_zones: true`."


def for_repeats(table: Table, rows: pd.DataFrame, census: Census) -> str:
    """A clause on zones with several rows in a year."""
    by = ["zone_id", "year"]
    if fix := for_overlaps(table, rows, census, by):
        return fix
    parts = [x for x in _varying(table, rows, by) if x not in census.columns]
    groups = f", with `groups_from: {_yaml(parts[:1])}` if they are groups" * bool(parts)
    return f"keep one row for it with `where`, or add up its rows with `sum: true`{groups}"


def for_overlaps(table: Table, rows: pd.DataFrame, census: Census, by: list[str]) -> str:
    """A clause on rows that agree in `by` and count the same people, if there are any."""
    rows = rows[rows.duplicated(by, keep=False)]
    people, sets = rows.population.to_numpy(), rows.groupby(by).ngroup().to_numpy()
    varying = {k: x for k, x in _varying(table, rows, by).items() if k not in census.columns}
    listed = {heading(name) for name in census.where}
    named = {k: named_total(x, people, sets, heading(k) in listed) for k, x in varying.items()}
    totals = {name: label for name, label in named.items() if label is not None}
    for name, texts in () if totals else varying.items():
        ends = np.array([*map(str.removeprefix, texts, rows.zone_id)], object)
        if (ends != texts).all() and (end := total_label(ends, people, sets)) is not None:
            pattern = (
                f"`id_pattern: {_quoted(f'^(.+){re.escape(end)}$')}`" if end else "no `id_pattern`"
            )
            return f"to keep the zones' own rows, write `only_zones: true` and {pattern}"
        if not totals and (label := total_label(texts, people, sets)) is not None:
            totals[name] = label
    if totals:
        otherwise = "to keep the parts, or if those are no totals, list the values to add there"
        return f"to keep only the totals, add `where: {_where(totals)}`; {otherwise}"
    return next(filter(None, (_for_dates(*x, sets, census) for x in varying.items())), "")


def _for_dates(name: str, texts: Array, sets: Array, census: Census) -> str:
    if heading(name) in map(heading, census.where) or not are_dates(texts):
        return ""
    if not (is_year := heading(name) == heading(census.year)) and not is_crossed(texts, sets):
        return ""
    date = max(set(texts), key=lambda x: (year_in(x) == census.year, year_in(x), x))
    keep = f"`where: {_where({name: date})}`"
    fix = (
        f"keep one a year, as with {keep}"
        if is_year
        else f"write `year: {_yaml([name])}` or {keep}"
    )
    return (
        f"`{name}` seems to date them, so {fix}. If they are parts of one count, list all its "
        "values in `where`, with `sum: true`"
    )


def _varying(table: Table, rows: pd.DataFrame, by: list[str]) -> dict[str, Array]:
    """The columns that differ among rows that agree in `by`."""
    rows = rows[rows.duplicated(by, keep=False)]
    places, sets = table.frame.index.get_indexer(rows.index), rows.groupby(by).ngroup().to_numpy()
    columns = {name: texts[places] for name, texts in _columns(table)} if len(rows) else {}
    return {
        name: x for name, x in columns.items() if pd.Series(x).groupby(sets).nunique().max() > 1
    }


def _pattern(ids: set[str], zones: set[str]) -> str:
    """A sentence on ids that are the zones' behind a prefix or before an end, or the reverse."""
    for longer, shorter, place in (ids, zones, "the census"), (zones, ids, "the level"):
        one = min(shorter, key=lambda x: (not x[-1:].isdigit(), -len(x), x))
        for prefix in sorted({x.removesuffix(one) for x in longer if one and x.endswith(one)})[:20]:
            cut = {x.removeprefix(prefix) for x in longer if x.startswith(prefix)}
            if prefix[-1:].isdigit() and len(cut) < len(longer):
                continue  # it is some parent's code, and the ends match by chance
            if prefix and (zones <= cut if longer is ids else len(cut & ids) == len(zones)):
                return f"Add `id_pattern: {_quoted(f'^{re.escape(prefix)}(.+)')}` to {place}."
    if len(lengths := set(map(len, zones))) == 1:
        starts = [x[: min(lengths)] for x in ids]
        if zones <= set(starts):
            more = " and `sum: true`" * (len(set(starts)) < len(starts))
            return f"Add `id_pattern: '^(.{{{min(lengths)}}})'`{more} to the census."
    return ""


def _columns(table: Table) -> Iterator[tuple[str, Array]]:
    """Each column as text, under a name that the study can use."""
    names = table.names
    for at, name in enumerate(names):
        name = name if name and names.count(name) == 1 else f"#{at + 1}"
        with suppress(InputError):  # it holds lists
            yield name, table.texts(name)


def _where(values: dict[str, str]) -> str:
    return "{" + ", ".join(f"{_yaml([k])}: {_yaml([v])}" for k, v in values.items()) + "}"


def _yaml(texts: list[str]) -> str:
    """One text or a list of them, in quotes where a study file needs them."""
    plain = r"(?!(?i:true|false|null)$)[^\W\d]\w*"
    parts = [x if re.fullmatch(plain, x) else json.dumps(x, ensure_ascii=False) for x in texts]
    return parts[0] if len(parts) == 1 else f"[{', '.join(parts)}]"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
