"""Census counts, read from a long or a wide table and matched to their zones one to one."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError, Problems, listing
from ecumene.common.progress import say
from ecumene.geo.grid import Array
from ecumene.ingest.readers.columns import Table, heading
from ecumene.ingest.sources import Source
from ecumene.ingest.zones.matching import matched, unmatched
from ecumene.ingest.zones.shapes import Zones
from ecumene.study.zones import Census, ZoneLevel

GROUP = "group:"  # starts the name of a group's column
YEAR = r"((?:1[6-9]|2[01])\d\d)"
YEAR_HEADING = (
    r"((census|ref|reference) ?)?(year|yr|a[nñ]o|anio|ann[eé]e|anno|jahr|jaar)|time( period)?"
)
TOTAL = r"(?i)^$|\b(total|totale|totaal|totals|sum|all|ensemble|insgesamt|gesamt|summe)\b"


def read_census(source: Source | None, level: ZoneLevel, zones: Zones | None) -> pd.DataFrame:
    """A row of zone_id, year, population and each group for every zone in every year.

    Without `zones`, a table is checked as far as it can be on its own.
    """
    census = level.census
    assert census is not None
    id_column = census.id or level.id
    if source:
        table = source.rows(census, [id_column], [*census.columns, str(census.year)])
    else:
        assert zones is not None
        marks = census.model_dump(include={"decimal", "thousands"}, exclude_none=True)
        table = Table(zones.table.frame, zones.table.name, level.model_copy(update=marks))
    _check_stated_year(table, census)
    rows = _long(table, census, table.texts(id_column))
    if zones is None:
        rows = rows[rows.filter(like=GROUP).notna().any(axis=1) | rows.population.notna()]
    elif source:
        rows = _without_notes(rows.assign(zone_id=matched(rows.zone_id, zones.ids)), zones, source)
    else:
        rows = _once_a_zone(rows)
    problems = [*_bad_rows(rows, own_columns=source is None)]
    problems += unmatched(rows, zones.ids) if zones and len(rows) else []
    if problems:
        raise InputError(*(f"{table.name}: {problem}" for problem in problems))
    return rows.astype({"year": int})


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


def _long(table: Table, census: Census, ids: Array) -> pd.DataFrame:
    """The table with one row for each of its rows in each year."""
    problems, parts = Problems(), []

    def numbers(column: str) -> Array:
        try:
            return table.numbers(column)
        except InputError as error:
            problems.add(*error.problems)
            return np.zeros(len(table))

    for year, columns in _columns_by_year(table, census).items():
        counts = {name: numbers(column) for name, column in columns.items()}
        part = {
            "zone_id": ids,
            "year": numbers(year) if isinstance(year, str) else year,
            "population": sum(counts[name] for name in census.population),
            **{GROUP + group: counts[name] for group, name in census.group_columns.items()},
        }
        parts.append(pd.DataFrame(part, index=table.frame.index))
    problems.raise_any()
    return pd.concat(parts)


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


def _once_a_zone(rows: pd.DataFrame) -> pd.DataFrame:
    """The polygons of one zone may each repeat its count, or leave it to one of them."""
    counted = rows.groupby(["zone_id", "year"], dropna=False).population.transform("count") > 0
    return rows[rows.population.notna() | ~counted].drop_duplicates()


def _without_notes(rows: pd.DataFrame, zones: Zones, source: Source) -> pd.DataFrame:
    """Without the rows that are no zone's: notes with no count, and totals that add up."""
    stray = ~rows.zone_id.isin(zones.ids)
    counts = rows.drop(columns=["zone_id", "year"])
    note = stray & counts.isna().all(axis=1)
    sums = rows.population[~stray].groupby(rows.year[~stray]).sum()
    expected = rows.year.map(sums).fillna(sums.sum())
    total = stray & (abs(rows.population - expected) <= 1e-6 * expected + 0.5)
    total &= rows.zone_id.isin([x for x in rows.zone_id[total] if re.search(TOTAL, x)])
    for what, skipped in ("neither a zone nor a count", note), ("the total", total):
        if len(numbers := rows.index[skipped].unique()):
            say(f"Skipped rows of {source.name} that hold {what}: {listing(numbers)}")
    return rows[~note & ~total]


def _bad_rows(rows: pd.DataFrame, own_columns: bool) -> Iterator[str]:
    if rows.empty:
        yield "there are no rows"
        return
    counts, groups = rows.drop(columns=["zone_id", "year"]), rows.filter(like=GROUP)
    blank, negative = counts.isna().any(axis=1), (counts < 0).any(axis=1)
    apart = abs(groups.sum(axis=1) - rows.population) > 1e-7 * rows.population + 1e-9
    repeated = (
        "the polygons of one zone have different counts; give each the zone's whole count"
        if own_columns
        else "a zone is repeated in one year; keep one row for it"
    )
    for cause, bad in {
        "the count is blank; write 0 where nobody lives": blank,
        "the count is negative": negative,
        "the count is over ten billion": rows.population > 1e10,
        "the year is not a whole year": ~rows.year.isin(range(1, 10_000)),
        repeated: rows.duplicated(["zone_id", "year"], keep=False),
        "the groups do not sum to the total; to take their sum as the total, list them in "
        "`population`": apart & ~blank & ~negative & (groups.shape[1] > 0),
    }.items():
        if bad.any():
            yield f"{cause}. See {listing(_places(rows[bad]))}"


def _places(rows: pd.DataFrame) -> Iterator[str]:
    for row, zone, people in rows[["zone_id", "population"]].itertuples():
        yield f"{zone} (row {row}" + (")" if np.isnan(people) else f", {people:,.10g} people)")
