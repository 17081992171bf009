"""The counts in a census table, long or wide, as one row for each of its rows in each year."""

import json
import re
from collections import Counter

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError, Problems, listing
from ecumene.common.progress import say
from ecumene.geo.grid import Array
from ecumene.ingest.readers.columns import Table, heading
from ecumene.ingest.zones.totals import DATE, YEAR
from ecumene.study.zones import Census

GROUP = "group:"  # starts the name of a group's column
YEAR_HEADING = (
    r"((census|ref|reference) ?)?(year|yr|a[nñ]o|anio|ann[eé]e|anno|jahr|jaar)|time( period)?"
)
LABELS = 3  # rows under the header that may hold labels or units


def counts_by_year(table: Table, census: Census, ids: Array, strays: Array) -> pd.DataFrame:
    """Rows of zone_id, year, population and each group that has a column.

    Among the `strays`, which are no zone's rows, labels and marks count as blank.
    """
    _check_stated_year(table, census)
    problems, parts, flags = Problems(), [], Counter[str]()

    def numbers(column: str) -> Array:
        try:
            plain, found = table.without_flags(column)
            values = plain.marked(column, census.nodata, census.zero)
            if (unread := np.isinf(values)).any():
                texts = plain.texts(column)
                is_note = census.only_zones | (np.arange(len(table)) < LABELS)
                is_note |= ~pd.Series(texts).str.match(r"\d").to_numpy(bool)
                values[unread & strays & is_note] = np.nan
                unread = np.isinf(values)
                table.refuse_unread(column, unread, _marks_fix(texts[unread], census))
            flags.update(found)
            return values
        except InputError as error:
            problems.add(*error.problems)
            return np.zeros(len(table))

    def years(column: str) -> Array:
        texts = pd.Series(table.texts(column))
        found = texts.str.extract(f"^{DATE}$", expand=False).astype(float).to_numpy()
        return found if not np.isnan(found[~strays]).any() and not strays.all() else numbers(column)

    for year, columns in _columns_by_year(table, census).items():
        counts = {name: numbers(column) for name, column in columns.items()}
        groups = {} if census.groups_from else census.group_columns
        part = {
            "zone_id": ids,
            "year": years(year) if isinstance(year, str) else year,
            "population": _total([counts[name] for name in census.population], census),
            **{GROUP + group: counts[name] for group, name in groups.items()},
        }
        parts.append(pd.DataFrame(part, index=table.frame.index))
    problems.raise_any()
    if flags:
        say(f"Read {flags.total():,} counts of {table.name} without their flags: {listing(flags)}")
    return pd.concat(parts)


def _total(parts: list[Array], census: Census) -> Array:
    """Where rows are added up, a missing part is left out as a missing row would be."""
    return (
        pd.DataFrame(np.column_stack(parts))
        .sum(axis=1, min_count=1 if census.sum else len(parts))
        .to_numpy()
    )


def _marks_fix(unread: Array, census: Census) -> str:
    if not (marks := sorted({x for x in unread if not re.match(r"\d", x)})[:5]):
        return ""
    value = json.dumps(marks if marks[1:] else marks[0], ensure_ascii=False)
    missing = "leaves it out of the sum" if census.sum else "helps only in rows that are not needed"
    return (
        f"For a mark that means nobody, add `zero: {value}`. For a missing count, "
        f"`nodata: {value}` {missing}."
    )


def _check_stated_year(table: Table, census: Census) -> None:
    """A year in the study must not relabel counts that the table itself dates otherwise."""
    if not isinstance(census.year, int) or not all(name in table for name in census.columns):
        return
    for name in table.names:
        if re.fullmatch(YEAR_HEADING, heading(name)):
            years = {int(x[0]) for text in set(table.texts(name)) if (x := re.search(YEAR, text))}
            if years - {census.year}:
                raise InputError(
                    f"the study dates {table.name} to {census.year}, but its column `{name}` "
                    f"says {listing(sorted(years))}. Write `year: {name}` or, if that column dates "
                    "something else, rename it."
                )


def _columns_by_year(table: Table, census: Census) -> dict[int | str, dict[str, str]]:
    """The table's column for each that the study names, by year or under the column of years."""
    year, names = census.year, census.columns
    patterned = any("{year}" in name for name in names)
    is_long = year in table if isinstance(year, str) else all(name in table for name in names)
    if is_long and not patterned and year is not None:
        return {year: {name: name for name in names}}
    wide = {name: _year_columns(table, name, alone=len(names) == 1) for name in names}
    years = sorted(set().union(*wide.values()))
    if not years or (isinstance(year, int) and year not in years and not patterned):
        missing = [name for name in [*names, year] if isinstance(name, str) and name not in table]
        raise InputError(*(table.lacking(name) for name in missing))
    years = [year] if isinstance(year, int) else years
    if gaps := [f"`{name}` for {x}" for name in names for x in years if x not in wide[name]]:
        raise InputError(f"{table.name} has no column of {listing(gaps)}")
    if not patterned:
        say(f"{table.name} has its years as columns; reading {listing(years)}")
    return {x: {name: wide[name][x] for name in names} for x in years}


def _year_columns(table: Table, name: str, alone: bool) -> dict[int, str]:
    """The columns that `pop_{year}` stands for. A plain `pop` may be `pop 2020`, or just `2020`."""
    year = YEAR
    if "{year}" in name:
        pattern = year.join(map(re.escape, heading(name).split("{year}", 1)))
    else:
        pattern = f"(?:{re.escape(heading(name))}[ -]?){'?' * alone}{year}"
    found: dict[int, str] = {}
    for column in table.names:
        match = re.fullmatch(pattern, heading(column))
        if match and (first := found.setdefault(int(match[1]), column)) != column:
            raise InputError(
                f"in {table.name}, both `{first}` and `{column}` could hold `{name}` for "
                f"{match[1]}; rename one"
            )
    return found
