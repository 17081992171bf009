"""Applying a model to every tile. A tile is scored again only if what it reads differs."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from psycopg import sql
from threadpoolctl import threadpool_limits

from ecumene.common.executor import map_tiles
from ecumene.common.progress import tracked
from ecumene.db.fits import fit_fingerprint
from ecumene.db.rows import insert_rows
from ecumene.db.session import Rows, Session
from ecumene.db.statistics import analyze
from ecumene.geo.grid import Array, Tile
from ecumene.ml.forest import Forest
from ecumene.workflows.population.methods import cells
from ecumene.workflows.population.methods.cells import Surroundings
from ecumene.workflows.population.methods.local import Surface
from ecumene.workflows.population.steps.ground import Ground
from ecumene.workflows.population.steps.inputs import Inputs, LearnedRelations

KEY = {"method": "text", "year": "integer", "tile_x": "integer", "tile_y": "integer"}
COLUMNS = KEY | {"fingerprint": "text", "rast": "raster", "unmasked": "raster"}
# A projected year mostly reads what its census year did, and then takes that year's tiles.
COPIED = """
insert into learned_weights (method, year, tile_x, tile_y, fingerprint, rast, unmasked)
select method, %s, tile_x, tile_y, fingerprint, rast, unmasked from learned_weights
where (method, year) = (%s, %s) and fingerprint = any(%s)
"""


class _ScoringTask(NamedTuple):
    place: str  # the tile and its grid
    around: Surroundings
    wanted: Array  # the cells to score
    start: list[Array]  # for an `auto`, the last three arguments of its `Surface`
    plain: list[Array]  # what the model's values multiply: after any mask, and then before it


def scored_tiles(session: Session, relations: LearnedRelations, fits: str, zones: str) -> Rows:
    """Bring the table `learned_weights` up to date, and give a row for each map."""
    with threadpool_limits(1, "blas"):  # tiles already have a thread each
        for inputs in Inputs.of_each_job(session, relations, projected=True):
            _score_map(inputs, fits, zones)
            yield inputs.job.method, inputs.job.year, inputs.level
    analyze(session.connection, "learned_weights")


def _score_map(inputs: Inputs, fits: str, zones: str) -> None:
    session, job, key = inputs.session, inputs.job, (inputs.job.method, inputs.job.year)
    of_map = "from learned_weights where (method, year) = (%s, %s)"
    if session.fits.refit:
        session.connection.execute(f"delete {of_map}", key)
    stored, of_census = (
        {x for (x,) in session.rows(f"select fingerprint {of_map}", job.method, year)}
        for year in (job.year, job.census_year)
    )
    [(fit, *local)] = session.connection.execute(
        f"select fingerprint, field, land from {fits} where (method, year) = (%s, %s)",
        (job.method, job.census_year),
        binary=True,
    )
    fit = fit_fingerprint(fit, [np.frombuffer(x or b"", np.uint8) for x in local])
    model, card = inputs.fitted(fits)
    score: Callable[..., Array]
    if isinstance(model, Forest):
        score = partial(
            cells.multipliers, forest=model, features=card.features, strength=card.strength
        )
    else:
        score = Surface.of_files(model, card.features, *local)
    current: list[str] = []

    def rows() -> Rows:
        done = map_tiles(_scored, _tasks(inputs, fits, zones), score, fit, stored | of_census)
        for tile, (fingerprint, weights) in tracked(done, f"Scoring {job.step}", inputs.tile_count):
            current.append(fingerprint)
            if weights:
                rast, unmasked, *_ = *(session.raster(tile, x) for x in weights), None
                yield *key, *tile, fingerprint, rast, unmasked

    insert_rows(session.connection, sql.Identifier("learned_weights"), COLUMNS, rows())
    alike = [*of_census.intersection(current) - stored]
    session.connection.execute(COPIED, [job.year, job.method, job.census_year, alike])
    session.connection.execute(f"delete {of_map} and fingerprint <> all(%s)", [*key, current])


def _tasks(inputs: Inputs, fits: str, zones: str) -> Iterator[tuple[Tile, _ScoringTask]]:
    """A forest multiplies its plain weights, and an `auto` its land."""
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

    for tile, ground in inputs.ground():
        kept, unmasked = inputs.soft_weights(ground) if is_forest else (ground.land, ground.area)
        ids, zone = session.zone_cells(inputs.level, tile)
        wanted = (kept > 0) & (zone >= 0)
        if is_masked:
            falls_back = np.array([zone_id not in weighed for zone_id in ids] + [False])
            wanted |= (unmasked > 0) & falls_back[zone]
        if wanted.any():
            is_modelled = np.array([*(x in inputs.modelled for x in ids), False])[zone]
            corner = np.multiply(tile, session.grid.tile_size)
            start = [] if is_forest else [weight_in(ground, ids, zone), is_modelled, corner]
            plain = [kept, unmasked] if is_masked else [kept]
            place = repr((tile, session.grid))
            yield (
                tile,
                _ScoringTask(place, inputs.around(tile, card.features), wanted, start, plain),
            )


def _scored(
    task: _ScoringTask, score: Callable[..., Array], fit: str, stored: Collection[str]
) -> tuple[str, list[Array]]:
    """A tile's fingerprint and, unless that is stored, its weights."""
    covariates, sides, halo = task.around
    arrays = [*(covariates[x] for x in sorted(covariates)), sides, task.wanted]
    fingerprint = fit_fingerprint([fit, task.place, halo], [*arrays, *task.start, *task.plain])
    if fingerprint in stored:
        return fingerprint, []
    values = score(task.around, task.wanted, *task.start)
    return fingerprint, [x * values for x in task.plain]
