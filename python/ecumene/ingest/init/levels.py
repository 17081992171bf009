"""Which polygons are zones, and where their census is."""

import re
from datetime import date
from typing import NamedTuple

from ecumene.ingest.init import words
from ecumene.ingest.init.census import own_census, table_census
from ecumene.ingest.init.joins import best_join, id_columns
from ecumene.ingest.init.survey import FeaturesFound, Survey
from ecumene.ingest.init.text import Guess, Keys, name_for, value_of
from ecumene.ingest.readers import files
from ecumene.ingest.readers.columns import Table

UNKNOWN_YEAR = "no file gives the year of the census"
ROUND_LAG = 2  # most countries count around a year that ends in 0, and publish within so many


class Level(NamedTuple):
    keys: Keys
    found: FeaturesFound
    years: set[int]  # empty without a census


def draft_levels(survey: Survey) -> dict[str, Level]:
    """The levels from coarse to fine. Their files are taken out of the survey."""
    polygons = [x for x in survey.features if x.dimension == 2 and not (x.first_year or x.product)]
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
    tables = enumerate(survey.tables)
    joins = [(join, at) for at, x in tables if (join := best_join(found.table, x.table))]
    for join, at in sorted(joins, key=lambda x: x[0].merit, reverse=True):
        keys, table = survey.tables[at]
        if counts := table_census(table, keys["file"], join):
            del survey.tables[at]
            census, years = counts
            if files.YEAR in keys["file"]:
                census.pop("year", None)
                years = {year or 0 for year in files.series(survey.folder, keys["file"])}
            return _level(found, join.zone_column, keys | census, years)
    own_id = _id_column(found.table)
    if own_id and (counts := own_census(found.table, found.keys["file"], own_id.value)):
        return _level(found, own_id, *counts)
    return None


def _level(found: FeaturesFound, own_id: str | Guess, census: Keys, years: set[int]) -> Level:
    names = [x for x in found.table.names if x != value_of(own_id)]
    label = [{"label": x} for x in names if words.suggests(words.LABEL, x)]
    return Level(found.keys | {"id": own_id} | [*label, {}][0] | {"census": census}, found, years)


def _share_years(levels: list[Level]) -> None:
    """A census of no known year is taken to be of the others' latest, or of the last round."""
    last_round = (date.today().year - ROUND_LAG) // 10 * 10
    known = max((x for level in levels for x in level.years), default=None)
    why = "the other census's" if known else "the last round of censuses"
    for level in levels:
        if "census" in level.keys and not level.years:
            level.keys["census"]["year"] = Guess(
                known or last_round, f"{UNKNOWN_YEAR}; this is {why}"
            )
            level.years.add(known or last_round)


def _id_column(table: Table) -> Guess | None:
    filled = {name: x for name, x in id_columns(table).items() if (x != "").all()}
    merits = {
        name: (name != "fid", words.suggests(words.ID, name), len(set(texts)))
        for name, texts in filled.items()
        if len(set(texts)) > len(texts) / 2 and not any(re.fullmatch(r"\d+\.\d+", x) for x in texts)
    }
    if not merits:
        return None
    return Guess(max(merits, key=merits.__getitem__), "its values tell the polygons apart")
