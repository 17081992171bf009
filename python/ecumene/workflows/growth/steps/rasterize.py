"""Tiles from converted cells: built extents, their probabilities, and weights for people."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecumene.common.executor import map_tiles
from ecumene.common.progress import tracked
from ecumene.db.rows import stream_rows
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array, Tile
from ecumene.study.workflows.growth import BASELINE
from ecumene.workflows.growth.methods import probability
from ecumene.workflows.growth.methods.extents import built_by
from ecumene.workflows.growth.steps.context import Context

Picture = tuple[str, str | None, int, Array]  # map, scenario, year and cells
Chances = list[tuple[Array, Array]]  # cells, and their chances as [scenario, year, cell]


def converted(context: Context, conversions: str, tile: Tile) -> dict[tuple[str, str], Array]:
    """By model and scenario, the year in which each of a tile's cells converts, or 0."""
    size = context.grid.tile_size
    years: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros((size, size), int))
    query = (
        f"select model, scenario, year, array_agg(cell) from {conversions} "
        "where (tile_x, tile_y) = (%s, %s) group by 1, 2, 3"
    )
    for model, scenario, year, cells in context.session.rows(query, *tile):
        years[model, scenario].flat[cells] = year
    return years


def tiles(
    session: Session, layers: str, extents: str, demand: str, candidates: str, conversions: str
) -> Rows:
    context = Context(session, layers, extents)
    painter = Painter(context, demand, candidates, conversions)
    every_tile = [*context.grid.tiles()]
    for tile in tracked(every_tile, "Tiles of growth", len(every_tile)):
        for *key, cells in painter.pictures(tile):
            if cells.any():
                yield *key, *tile, session.raster(tile, cells)


class Painter:
    def __init__(self, context: Context, demand: str, candidates: str, conversions: str) -> None:
        self.context, self.conversions, settings = context, conversions, context.settings
        self.scenarios = [BASELINE, *settings.scenarios]
        rows = context.session.frame(f"select * from {demand}")
        rows["place"] = rows.scenario.map(self.scenarios.index)
        rows = rows.sort_values(["zone_id", "place", "year"])
        self.numbers = {zone: number for number, zone in enumerate(rows.zone_id.unique())}
        start, built, upper, self.spread, self.density = (
            rows[name].to_numpy(float).reshape(-1, len(self.scenarios), len(context.ahead))
            for name in ("start_cells", "built_cells", "cells_upper", "new_spread", "built_density")
        )
        self.new, self.most = built - start, upper - start
        self.chances, self.people = self._chances(candidates), None
        if settings.population:
            people = context.session.layers.at(settings.population, context.last, method=True)
            self.people, self.people_year = context.reader(people), people.year or context.last

    def pictures(self, tile: Tile) -> Iterator[Picture]:
        context = self.context
        first_built = context.first_built.tile(tile)
        new = converted(context, self.conversions, tile)
        open_land = np.where(np.isnan(first_built), first_built, 0)
        start = open_land + (first_built > 0)
        for year in range(context.first, context.last):
            if year not in context.observed:
                built = built_by(first_built, year) | built_by(new["interpolated", BASELINE], year)
                yield "growth_interpolated", None, year, open_land + built

        ids, zones = context.zones(tile)
        numbers = [self.numbers[zone] for zone in ids]
        people, chances = (
            self.people.tile(tile) if self.people else None,
            self.chances.pop(tile, []),
        )
        for (row, scenario), (col, year) in itertools.product(
            enumerate(self.scenarios), enumerate(context.ahead)
        ):
            grown = built_by(new["forecast", scenario], year)
            yield "growth", scenario, year, start + grown
            chance = start.copy()
            for cells, steps in chances:
                chance.flat[cells] = steps[row, col] / probability.STEPS
            yield "growth_probability", scenario, year, chance
            if people is None:
                continue
            # Cells that were built after the last census are as new to its map as forecast ones.
            is_new = np.flatnonzero(grown | (first_built > max(self.people_year, context.first)))
            density = np.append(self.density[numbers, row, col], 0)[zones[is_new]]
            weights = np.nan_to_num(people)
            weights.flat[is_new[density > 0]] = density[density > 0]
            yield "weights", scenario, year, weights

    def _chances(self, candidates: str) -> dict[Tile, Chances]:
        context = self.context
        query = (
            f"select zone_id, tile_x, tile_y, cells, rates, all_rates from {candidates} "
            "where rates is not null order by zone_id, tile_y, tile_x, role"
        )

        def tasks() -> Iterator[tuple[Any, probability.Zone]]:
            rows = stream_rows(context.session.connection, query)
            for zone, parts in itertools.groupby(rows, lambda row: row[0]):
                _, xs, ys, cells, rates, sums = zip(*parts, strict=True)
                places = map(Tile, xs, ys), [np.array(x, np.uint16) for x in cells]
                demand = (x[self.numbers[zone]] for x in (self.new, self.most, self.spread))
                own = np.frombuffer(b"".join(rates), "<f4")
                yield places, probability.Zone(own, sums[0], *demand)

        found: dict[Tile, Chances] = defaultdict(list)
        results = map_tiles(probability.chances, tasks(), context.settings.members)
        counted = f"select count(distinct zone_id) from {candidates} where rates is not null"
        [(zones,)] = context.session.rows(counted)
        for (tiles, cells), counts in tracked(results, "Zones given probabilities", zones):
            parts = np.split(counts, np.cumsum([len(x) for x in cells])[:-1], axis=2)
            for tile, places, steps in zip(tiles, cells, parts, strict=True):
                found[tile].append((places, steps))
        return found
