"""The training years: built cells, each zone's history, and the forecasts of its series."""

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError
from ecumene.common.progress import Step, tracked
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array, Tile
from ecumene.geo.scan import groups
from ecumene.study.workflows.growth import BASELINE
from ecumene.workflows.growth.methods import demand, history, periods
from ecumene.workflows.growth.methods.extents import BARRED, OPEN, from_maps, from_years
from ecumene.workflows.growth.methods.series import MODELS
from ecumene.workflows.growth.steps.context import BuiltMap, Context
from ecumene.workflows.growth.steps.gaps import Gaps


def extents(session: Session, tiles: str) -> Rows:
    context = Context(session, tiles)
    settings, grid, last = context.settings, context.grid, context.last
    by_year = context.layer(settings.built, last).kind.is_dated
    maps = {
        x: BuiltMap(context, settings.built, x) for x in ([last] if by_year else context.observed)
    }
    if by_year and not settings.observed_until and maps[last].highest < last:
        raise InputError(
            f"growth.train: the latest year in `{settings.built}` is {maps[last].highest:.0f}. End "
            "`train` by then or, if nothing was built after it, set `observed_until`."
        )
    excluded = [context.layer(name, last) for name in settings.exclude]
    barriers = [(context.reader(layer), layer.kind) for layer in excluded]
    every_tile, gaps = [*grid.tiles()], Gaps(context)
    for tile in tracked(every_tile, "Tiles of built land", len(every_tile)):
        reverted: dict[int, Array] = {}
        if by_year:
            first_built = from_years(maps[last].raw(tile), context.first, last)
        else:
            seen = {x: built.tile(tile) for x, built in maps.items()}
            first_built, reverted = from_maps(seen)
            gaps.add(tile, first_built, seen)
        for reader, kind in barriers:
            barred = kind.occupies(reader.tile(tile), last)
            first_built[barred & (first_built == OPEN)] = BARRED
        if first_built.any():
            yield *tile, session.raster(tile, first_built), _counted(context, tile, reverted)
    gaps.refuse()


def _counted(context: Context, tile: Tile, masks: dict[int, Array]) -> list[dict[str, object]]:
    if not any(mask.any() for mask in masks.values()):
        return []
    ids, zones = context.zones(tile)
    return [
        {"zone_id": ids[zone], "year": year, "cells": count}
        for year, mask in masks.items()
        for zone, count in enumerate(np.bincount(zones[mask.ravel() & (zones >= 0)]).tolist())
        if count
    ]


def cells(session: Session, first_built: str) -> Rows:
    context = Context(session, extents=first_built)
    for tile in session.zone_tiles(context.level):
        ids, zones = context.zones(tile)
        years = context.first_built.tile(tile).ravel()
        for zone, members in groups(zones):
            if zone >= 0:
                is_seen = not np.isnan(years[members]).all()
                free = int((years[members] == OPEN).sum()) if is_seen else None
                yield ids[zone], *tile, None, free, None
                built = members[years[members] > 0]
                for year, new in groups(years[built]):
                    yield ids[zone], *tile, year, len(new), built[new]


def zone_history(session: Session, observed: str) -> Rows:
    rows = session.frame(f"select * from {observed} order by zone_id, year")
    people, built, cells = _by_zone(rows, "population", "built_population", "built_cells")
    ratio = np.full(people.shape, np.nan)
    if not np.isnan(people).all():
        share = np.minimum(built / np.where(people > 0, people, np.inf), 1)
        ratio = history.filled_ratios(history.ratio_of(share))
        built = np.where(np.isnan(built), people * history.share_of(ratio), built)
    seen = np.isfinite(cells).sum(axis=1) > 0
    cells[seen] = history.filled_cells(cells[seen], np.nan_to_num(built[seen]))
    built, ratio = (np.where(seen[:, None], x, np.nan) for x in (built, ratio))
    for row, count, *filled in zip(
        rows.itertuples(), cells.flat, built.flat, ratio.flat, strict=True
    ):
        is_observed = not pd.isna(row.built_cells)
        yield (
            row.zone_id, row.year, row.population, row.population_source,
            None if np.isnan(count) else int(count),
            *map(_number, filled), _number(filled[0] / count) if count else None,
            is_observed, not pd.isna(row.built_population),
            int(row.reverted_cells) if is_observed else None,
        )  # fmt: skip


def growth_periods(session: Session, zone_years: str) -> Rows:
    query = (
        f"select year, sum(built_cells), sum(reverted_cells) from {zone_years} "
        "where is_observed group by year order by year"
    )
    years, cells, reverted = np.array(session.rows(query)).T
    columns = years[:-1], years[1:], np.diff(cells), np.diff(cells) / np.diff(years), reverted[1:]
    yield from zip(*columns, periods.outliers(years, cells[None]).tolist(), strict=True)


def fits(session: Session, zone_years: str, zone_people: str) -> Rows:
    settings = Context(session).settings
    seen = f"zone_id in (select zone_id from {zone_years} where is_observed) order by zone_id, year"
    rows = session.frame(f"select * from {zone_years} where {seen}")
    query = f"select * from {zone_people} where scenario = %s and {seen}"
    [people] = _by_zone(session.frame(query, BASELINE), "population")
    rows["cells"] = rows.built_cells.where(rows.is_observed)
    record = demand.Record._make([*_by_zone(rows, "cells", "ratio", "has_population_map"), people])
    weights = demand.route_weights(settings.demand, bool(settings.population))
    with Step("Forecasting demand"):
        found = demand.demand(record, weights)
    outlook, no_arrays = found.outlook, (None,) * 4
    bands = {name: series.bands for name, series in outlook.series.items()}
    bands |= {"built_share": history.share_of(bands["ratio"])} if bands else {}

    def error(series: str, model: str, n: int) -> float | None:
        return _number(found.errors[series, model][n]) if found.errors else None

    for n, zone in enumerate(rows.zone_id.unique()):
        for name, series in outlook.series.items():
            if fallback := series.fallback[n]:
                form = "damped trend" if fallback == "short" else "last value"
                yield zone, name, "fallback", form, None, True, fallback, *no_arrays
                continue
            for model, form in zip(MODELS, series.forms[n], strict=True):
                yield zone, name, model, form, error(name, model, n), True, None, *no_arrays
        for name in outlook.routes:
            weight = f"weight {found.weights[name]:.2f}" if name in weights else None
            about = weight, error("built_cells", name, n), name in weights, None
            yield zone, "built_cells", name, *about, *no_arrays
        no_model = (None,) * 5
        yield from ((zone, name, *no_model, *values[n], None) for name, values in bands.items())
        yield zone, "built_cells", *no_model, outlook.needed[n], None, None, found.spread[n]


def _by_zone(rows: pd.DataFrame, *columns: str) -> list[Array]:
    """Columns of rows in the order of zone and year, as [zone, year]."""
    return [np.array(rows[name], float).reshape(-1, rows.year.nunique()) for name in columns]


def _number(value: float) -> float | None:
    return None if np.isnan(value) else value
