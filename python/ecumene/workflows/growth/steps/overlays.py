"""Every model's map laid over what was seen, as one code a cell, for SQL to count.

This is the only step that reads built land from after the training years.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo.grid import Array, Tile
from ecumene.geo.kinds import YEAR_BUILT
from ecumene.study.workflows.growth import BASELINE
from ecumene.workflows.growth.methods.candidates import BASELINES
from ecumene.workflows.growth.methods.codes import (
    AT_START,
    FIRST_MODEL,
    IN_REFERENCE,
    PROBABILITY_PCT,
    SCORED,
)
from ecumene.workflows.growth.methods.extents import built_by
from ecumene.workflows.growth.steps.context import BuiltMap, Context
from ecumene.workflows.growth.steps.rasterize import converted

TileReading = Callable[[Tile], Array]


def overlays(session: Session, layers: str, extents: str, painted: str, conversions: str) -> Rows:
    context = Context(session, layers, extents)
    tiles = session.zone_tiles(context.level)
    last_map = BuiltMap(context, context.settings.built, context.last)

    for reference, year, truth, others in _references(context):
        models = ["forecast", *BASELINES, *others]
        bits = {name: FIRST_MODEL << n for n, name in enumerate(models)} | {"no_change": AT_START}
        key = {"map": "growth_probability", "scenario": BASELINE, "year": year}
        probability = TileReader(session.connection, painted, context.grid, 0, **key).tile
        for tile in tracked(tiles, f"Tiles checked against {year}", len(tiles)):
            first_built, seen = context.first_built.tile(tile), truth(tile)
            start = first_built > 0
            code = SCORED + AT_START * start + IN_REFERENCE * (seen > 0)
            code = code + PROBABILITY_PCT * np.rint(100 * probability(tile))
            new = converted(context, conversions, tile)
            for name in "forecast", *BASELINES:
                code += bits[name] * (start | built_by(new[name, BASELINE], year))
            for name, source in others.items():
                cells = source(tile)
                code += bits[name] * np.where(np.isnan(cells), start, cells)
            # Where the last training map has a gap, new cells may have been built before it.
            code[np.isnan(first_built + seen + last_map.raw(tile))] = 0
            yield reference, year, *tile, session.raster(tile, code), bits


def _references(context: Context) -> Iterator[tuple[str, int, TileReading, dict[str, TileReading]]]:
    """What to score against in which year, and the maps to score beside the workflow's own."""
    settings = context.settings
    observed = _years(context, settings.built, is_rival=False)
    rivals = {name: _years(context, name, is_rival=True) for name in settings.rivals}

    def rivals_in(year: int) -> dict[str, TileReading]:
        return {x: BuiltMap(context, x, year).tile for x, years in rivals.items() if year in years}

    for year in observed:
        yield "observed", year, BuiltMap(context, settings.built, year).tile, rivals_in(year)
    if footprints := settings.footprints:
        year, others = footprints.year, rivals_in(footprints.year)
        if year in observed:
            others["observed"] = BuiltMap(context, settings.built, year).tile
        buildings = context.reader(context.layer(footprints.layer, year))
        area = context.reader(context.layer(footprints.within, year)) if footprints.within else None

        def truth(tile: Tile) -> Array:
            cells = buildings.tile(tile)
            return np.where(area.tile(tile) >= 0.5, cells, np.nan) if area else cells

        yield "footprints", year, truth, others


def _years(context: Context, name: str, is_rival: bool) -> list[int]:
    """The years ahead that a layer shows. A rival without years is for the last of them."""
    if context.session.layers.at(name).kind is not YEAR_BUILT:
        years = context.session.layers.years(name) or [context.ahead[-1]]
        return [year for year in context.ahead if year in years]
    if is_rival:
        return [*context.ahead]
    end = context.settings.observed_until or BuiltMap(context, name, context.last).highest
    return [year for year in context.ahead if year <= end]
