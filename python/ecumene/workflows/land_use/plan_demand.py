"""A scenario's table of demand: a row for each region and year, and a column for each class."""

import re

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError, listing, suggestion
from ecumene.ingest.loader import Loader
from ecumene.ingest.readers.columns import Table, heading
from ecumene.study.workflows.land_use import (
    BASELINE,
    RESIDENTIAL,
    TABLE_COLUMNS,
    DemandTable,
    LandUse,
)

PEOPLE = 0  # among classes, which count from 1
NUMBER = re.compile(r"[\d\s.,']+")
SQUARE_METRES = {"ha": 1e4, "km2": 1e6, "cells": None}


def read_demand(source: DemandTable, settings: LandUse, loader: Loader) -> pd.DataFrame:
    """Rows of scenario, zone_id, year, class and amount, without those that are blank."""
    needed = ["region", "year", RESIDENTIAL] + ["people"] * bool(settings.population)
    names = list(settings.classes)
    known = [*TABLE_COLUMNS, *names]
    table = loader.source(source).rows(source, needed, known)
    file = table.name
    # Names and notes are passed over, but a misspelt class must not pass for one left blank.
    for column in filter(None, table.names):
        is_known = heading(column) in map(heading, known)
        if not is_known and any(map(NUMBER.fullmatch, table.texts(column))):
            raise InputError(f"`{column}` in {file} is not a class. {suggestion(column, known)}")
    if fixed := [name for name in settings.fixed if name in table]:
        raise InputError(f"`{fixed[0]}` is fixed, so it keeps its area; remove it from {file}")
    if "people" in table and not settings.population:
        raise InputError(f"{file} demands people; name their starting map in `population`")

    keys = _keys(table, source, settings, list(loader.zones[settings.regions].ids))
    parts = []
    for number, column in enumerate(["people", *names], PEOPLE):
        if column in table:
            amounts = pd.Series(table.numbers(column), keys.index)
            _refuse(file, (amounts < 0) | (amounts > 1e12), f"need a `{column}` from 0 to 1e12")
            parts.append(keys.assign(**{"class": number, "amount": amounts})[~np.isnan(amounts)])
    demand = pd.concat(parts).sort_index(kind="stable").astype({"year": int})
    if demand.empty:
        raise InputError(f"{file} demands nothing; give it a row for each region")
    return demand


def _keys(table: Table, source: DemandTable, settings: LandUse, regions: list[str]) -> pd.DataFrame:
    file = table.name
    keys = pd.DataFrame(
        {"scenario": "", "zone_id": table.texts("region"), "year": table.numbers("year")},
        table.frame.index,
    )
    if "scenario" in table:
        keys["scenario"] = table.texts("scenario")
    keys["scenario"] = keys.scenario.replace("", BASELINE)
    _refuse(file, ~keys.year.isin(range(1, 10_000)), "need a whole `year`")
    _refuse(file, keys.duplicated(keep=False), "repeat a region and year; keep one of each")
    if strangers := list(keys.zone_id[~keys.zone_id.isin(regions)].unique()):
        raise InputError(
            f"{file} names regions that `{settings.regions}` lacks: "
            f"{listing(map(repr, strangers))}. {suggestion(strangers[0], regions)}"
        )
    if source != settings.demand:  # else every scenario in the table is run
        users = [name for name in settings.scenarios if settings.under(name).demand == source]
        if unused := [name for name in keys.scenario if name not in (BASELINE, *users)]:
            raise InputError(
                f"{file} has rows for `{unused[0]}`, but no scenario of that name uses the table. "
                f"Add it to `scenarios`, or remove its rows. {suggestion(unused[0], users)}"
            )
    return keys


def rows_for(
    scenario: str, demand: pd.DataFrame, settings: LandUse, regions: list[str], file: str
) -> pd.DataFrame:
    """A scenario's own rows, or else the baseline's, if they reach its last year everywhere."""
    own = demand[demand.scenario == scenario]
    rows = own if len(own) else demand[demand.scenario == BASELINE]
    if rows.empty:
        choices = list(demand.scenario.unique())
        raise InputError(f"{file} has no rows for `{scenario}`. {suggestion(scenario, choices)}")
    rows = rows[rows.year > settings.start]  # the start is what the maps show
    last = rows.groupby(["class", "zone_id"]).year.max().to_dict()
    needed = [settings.residential] + [PEOPLE] * bool(settings.population)
    for number, column in enumerate(["people", *settings.classes], PEOPLE):
        absent = 0 if number in needed else settings.until
        if short := [x for x in regions if last.get((number, x), absent) < settings.until]:
            raise InputError(
                f"in {file}, `{column}` of the scenario `{scenario}` does not reach "
                f"{settings.until} in {listing(short)}. Add that year, or lower `until`."
            )
    return rows.assign(scenario=scenario)


def _refuse(file: str, bad: pd.Series, rule: str) -> None:
    if bad.any():
        raise InputError(f"these rows of {file} {rule}: {listing(bad.index[bad])}")
