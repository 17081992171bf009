"""The steps that apply a model: its weights, and each tree's people in the other zones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ecumene.common.executor import map_tiles
from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo.grid import Array
from ecumene.ml.forest import Forest
from ecumene.workflows.population.methods import cells
from ecumene.workflows.population.steps.ground import Ground
from ecumene.workflows.population.steps.inputs import Inputs, Relations
from ecumene.workflows.population.steps.pieces import pieces_in, tiles_with_pieces

SPREAD_TREES = 50


def weights(session: Session, relations: Relations, fits: str, zones: str) -> Rows:
    with threadpool_limits(1, "blas"):  # tiles already have a thread each
        for inputs in Inputs.of_each_job(session, relations, projected=True):
            yield from _weight_rows(inputs, fits, zones)


def tree_bounds(session: Session, relations: Relations, fits: str, maps: str) -> Rows:
    for inputs in Inputs.of_each_job(session, relations):
        yield from _bound_rows(inputs, fits, maps)


def _weight_rows(inputs: Inputs, fits: str, zones: str) -> Rows:
    """Multiply a forest's plain weights, or an `auto`'s land, by what the model gives each cell."""
    session, job, method = inputs.session, inputs.job, inputs.method
    model, card = inputs.fitted(fits)
    is_forest, is_masked = isinstance(model, Forest), bool(method.mask or method.exclude)
    # Zones with nothing kept fall back to their unmasked weights, which no others need.
    needed = "weight" if is_forest and not inputs.softness else "area"
    query = f"select zone_id from {zones} where (method, year) = (%s, %s) and {needed} > 0"
    weighed = {zone for (zone,) in session.rows(query, job.method, job.year)}

    column = None if isinstance(model, Forest) else model.base_column
    base = None if column is None else card.features[column]
    means = inputs.zone_means(base) if base and base.covariate in inputs.gapped else {}

    def weight_in(ground: Ground, ids: list[str], zone: Array) -> Array:
        if base:  # what stands in for it on unknown land
            return np.array([*(means.get(x, 0) for x in ids), 0], np.float32)[zone]
        return ground.relative(inputs.mean_weight)

    def tasks() -> Iterator[Any]:
        for tile, ground in inputs.ground():
            kept, unmasked = (
                inputs.soft_weights(ground) if is_forest else (ground.land, ground.area)
            )
            ids, zone = session.zone_cells(inputs.level, tile)
            wanted = (kept > 0) & (zone >= 0)
            if is_masked:
                falls_back = np.array([zone_id not in weighed for zone_id in ids] + [False])
                wanted |= (unmasked > 0) & falls_back[zone]
            if wanted.any():
                weight = () if is_forest else (weight_in(ground, ids, zone),)
                task = inputs.around(tile, card.features), wanted, *weight
                yield (tile, kept, unmasked if is_masked else None), task

    if is_forest:
        scored = map_tiles(cells.multipliers, tasks(), model, card.features, card.strength)
    else:
        scored = map_tiles(cells.densities, tasks(), model, card.features)
    for (tile, *plain), multipliers in tracked(scored, f"Scoring {job.step}", inputs.tile_count):
        learned = (None if x is None else session.raster(tile, x * multipliers) for x in plain)
        yield job.method, job.year, inputs.level, *tile, *learned


def _bound_rows(inputs: Inputs, fits: str, maps: str) -> Rows:
    session, job = inputs.session, inputs.job
    if len(session.study.zones) == 1:
        return  # the source zones' counts are given
    forest, recipe = inputs.fitted(fits)
    if not isinstance(forest, Forest):
        return

    reader = TileReader(session.connection, maps, session.grid, 0, method=job.method, year=job.year)
    tiles = reader.stored & tiles_with_pieces(session, inputs.level, whole=True)

    def tasks() -> Iterator[Any]:
        for tile in sorted(tiles, key=lambda x: x[::-1]):
            people = np.fmax(reader.tile(tile), 0)
            pieces, shares = pieces_in(session, inputs.level, tile)
            yield pieces, (inputs.around(tile, recipe.features), people, shares)

    trees = forest.subset(slice(SPREAD_TREES))
    summed = map_tiles(cells.tree_sums, tasks(), trees, recipe.features, recipe.strength)
    parts = [
        pd.DataFrame(sums, pd.MultiIndex.from_tuples(pieces))[sums[:, 0] > 0]
        for pieces, sums in tracked(summed, f"Trees of {job.step}", len(tiles))
    ]
    for zone, *bounds in cells.tree_bounds(pd.concat(parts)).itertuples() if parts else ():
        yield job.method, job.year, *zone, *bounds
