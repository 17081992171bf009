"""Census counts, matched to their zones one to one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ecumene.errors import InputError, listing
from ecumene.readers.tables import read_table
from ecumene.study.sources import ZoneLevel
from ecumene.zones.shapes import Zones


def read_census(path: Path | None, level: ZoneLevel, zones: Zones) -> pd.DataFrame:
    """A row of zone_id, year and population for every zone in every year."""
    census = level.census
    assert census is not None
    id_column = census.id or level.id
    table = read_table(path, census, [id_column, census.population]) if path else zones.table
    years = table.numbers(census.year) if isinstance(census.year, str) else census.year
    rows = pd.DataFrame(
        {
            "zone_id": table.texts(id_column),
            "year": years,
            "population": table.numbers(census.population),
        },
        index=table.frame.index,
    )
    if path is None:  # the polygons of one zone may each repeat its count
        rows = rows.drop_duplicates()
    if problems := [*_bad_rows(rows)] or [*_unmatched(rows, zones)]:
        raise InputError(*(f"{table.path.name}: {problem}" for problem in problems))
    return rows.astype({"year": int})


def _bad_rows(rows: pd.DataFrame) -> Iterator[str]:
    if rows.empty:
        yield "there are no rows"
    for cause, bad in {
        "the count is blank": rows.population.isna(),
        "the count is negative": rows.population < 0,
        "the year is not a whole year": ~rows.year.isin(range(1, 10_000)),
        "a zone has several counts for one year": rows.duplicated(["zone_id", "year"], keep=False),
    }.items():
        if bad.any():
            yield f"{cause}: {listing(f'{x} (row {n})' for n, x in rows.zone_id[bad].items())}"


def _unmatched(rows: pd.DataFrame, zones: Zones) -> Iterator[str]:
    strays = rows[~rows.zone_id.isin(zones.ids)]
    if len(strays):
        people = strays.groupby("year").population.sum().max()
        yield f"no polygon has the id of {listing(strays.zone_id.unique())} ({people:,.0f} people)"
    for year, counted in rows.groupby("year").zone_id:
        if len(missing := zones.ids[~pd.Index(zones.ids).isin(np.asarray(counted))]):
            yield f"these zones have no count for {year:.0f}: {listing(missing)}"
