"""Which polygons are zones, and where their census is."""

import itertools
import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from ecumene.common.problems import InputError, listing
from ecumene.geo.grid import Array
from ecumene.ingest.init import words
from ecumene.ingest.init.survey import FeaturesFound, Survey, TableFound
from ecumene.ingest.init.text import Guess, Keys, name_for, value_of
from ecumene.ingest.readers import files
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.zones.matching import loose

UNKNOWN_YEAR = "no year was found in the files"


class Level(NamedTuple):
    keys: Keys
    found: FeaturesFound
    years: set[int]  # empty without a census


class _Join(NamedTuple):
    """A column of polygons whose values are in a column of a table. The greatest is taken."""

    merit: tuple[float, ...]
    zone_column: str
    table_column: str


def draft_levels(survey: Survey) -> dict[str, Level]:
    """The levels from coarse to fine. Their files are taken out of the survey."""
    polygons = [x for x in survey.features if x.dimension == 2 and x.first_year is None]
    levels = [level for found in polygons if (level := _counted(found, survey))]
    if not levels and not survey.rasters:  # the grid needs something to cover
        for found in sorted(polygons, key=lambda x: len(x.table)):
            if own_id := _id_column(found.table):
                levels = [Level(found.keys | {"id": own_id}, found, set())]
                break
    taken = {x.keys["census"].get("file") for x in levels if "census" in x.keys}
    survey.features = [
        found
        for found in survey.features
        if not any(found is level.found for level in levels) and found.keys["file"] not in taken
    ]
    _share_years(levels)
    named: dict[str, Level] = {}
    for level in sorted(levels, key=lambda x: len(x.found.table)):
        named[name_for(level.found.name, named)] = level
    return named


def _counted(found: FeaturesFound, survey: Survey) -> Level | None:
    joins = [(join, at) for at, x in enumerate(survey.tables) if (join := _join(found.table, x))]
    for join, at in sorted(joins, reverse=True):
        keys, table = survey.tables[at]
        if counts := _counts(table, keys["file"], {join.table_column}, any_name=True):
            del survey.tables[at]
            census, years = counts
            if files.YEAR in keys["file"]:
                census.pop("year", None)
                years = {year or 0 for year in files.series(survey.folder, keys["file"])}
            census = keys | {"id": join.table_column} | census
            return _level(found, join.zone_column, census, years)
    own_id = _id_column(found.table)
    if own_id and (counts := _counts(found.table, found.keys["file"], {own_id.value})):
        return _level(found, own_id, *counts)
    return None


def _level(found: FeaturesFound, own_id: str | Guess, census: Keys, years: set[int]) -> Level:
    names = [x for x in found.table.names if x != value_of(own_id)]
    label = [{"label": x} for x in names if words.suggests(words.LABEL, x)]
    return Level(found.keys | {"id": own_id} | [*label, {}][0] | {"census": census}, found, years)


def _share_years(levels: list[Level]) -> None:
    """A census of no known year is taken to be of the others' latest."""
    year = max((x for level in levels for x in level.years), default=date.today().year)
    for level in levels:
        if "census" in level.keys and not level.years:
            level.keys["census"]["year"] = Guess(year, UNKNOWN_YEAR)
            level.years.add(year)


def _texts(table: Table) -> dict[str, Array]:
    """The columns that may hold ids."""
    found = {}
    for name in table.names:
        with suppress(InputError):
            if name and not words.suggests(f"{words.PEOPLE}|{words.YEAR}", name):
                found[name] = table.texts(name)
    return found


def _id_column(table: Table) -> Guess | None:
    filled = {name: x for name, x in _texts(table).items() if (x != "").all()}
    merits = {
        name: (name != "fid", words.suggests(words.ID, name), len(set(texts)))
        for name, texts in filled.items()
        if len(set(texts)) > len(texts) / 2 and not any(re.fullmatch(r"\d+\.\d+", x) for x in texts)
    }
    if not merits:
        return None
    return Guess(max(merits, key=merits.__getitem__), "its values tell the polygons apart")


def _join(zones: Table, found: TableFound) -> _Join | None:
    """Ids are compared loosely here, so that `check` gets to explain those that differ."""
    ours, theirs = (
        {name: set(map(loose, set(texts))) for name, texts in _texts(table).items()}
        for table in (zones, found.table)
    )
    joins = []
    for (one, ids), (other, codes) in itertools.product(ours.items(), theirs.items()):
        shared, alike = len(ids & codes), one.casefold() == other.casefold()
        if shared > max(len(zones) / 2, len(codes) / 5) and (alike or one != "fid"):
            joins.append(_Join((shared, -len(codes), words.suggests(words.ID, one)), one, other))
    return max(joins, default=None)


def numbers_in(table: Table) -> dict[str, Array]:
    """The columns of numbers. One such as `1.234` is among them, for `check` to ask about."""
    readers = [
        table,
        Table(table.frame, table.name, table.form.model_copy(update={"decimal": "."})),
    ]
    found: dict[str, Array] = {}
    for name, reader in itertools.product(filter(None, table.names), readers):
        with suppress(InputError):
            if name not in found and not np.isnan(values := reader.numbers(name)).all():
                found[name] = values
    return found


def _counts(
    table: Table, file: str, ids: set[str], any_name: bool = False
) -> tuple[Keys, set[int]] | None:
    """The keys `population`, `groups` and `year`, with the census's years if they are known."""
    numbers = {name: x for name, x in numbers_in(table).items() if name not in ids}
    dated = [
        name
        for name, x in numbers.items()
        if words.suggests(words.YEAR, name) and 1600 < np.nanmin(x) <= np.nanmax(x) < 2200
    ]
    merits = {
        name: (
            words.suggests(words.PEOPLE, name),
            words.suggests(words.TOTAL, name),
            np.nansum(x),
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
    if dated:
        years = set(numbers[dated[0]][~np.isnan(numbers[dated[0]])].astype(int).tolist())
        return keys | _groups(best, others, numbers) | {"year": dated[0]}, years
    pattern = re.sub(words.YEAR_IN_NAME, files.YEAR, best, count=1)
    alike = [x for x in merits if re.sub(words.YEAR_IN_NAME, files.YEAR, x, count=1) == pattern]
    if len(alike) > 1:
        years = {int(re.findall(words.YEAR_IN_NAME, name)[0]) for name in alike}
        return {"population": Guess(pattern, f"the columns {listing(alike, 6)}")}, years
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
