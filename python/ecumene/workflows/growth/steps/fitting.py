"""Fitting the transition model to the training years, and what its fit reports."""

from collections import Counter

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.common.progress import Step, tracked
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Tile
from ecumene.ml import transitions
from ecumene.ml.forest import Forest
from ecumene.ml.transition_samples import Draw, Sample
from ecumene.workflows.growth.methods import features, forests
from ecumene.workflows.growth.steps.context import Context

FIT = "growth"
SAMPLED_CELLS = 48 * 256**2


def transition_model(session: Session, tiles: str, extents: str, cells: str) -> Rows:
    """The one row of the model, or none if there was too little to learn from."""
    context = Context(session, tiles, extents)
    settings, seed, found = context.settings, context.seed, _sample(context, cells)
    if not found or not transitions.can_learn(found[1].converted):
        session.fits.forget(FIT)
        return
    names, sample = found

    def fit() -> bytes:
        with Step("Fitting the transition model"):
            if settings.recipe in forests.FORESTS:
                return forests.grow(sample, names, settings.recipe, settings.trees, seed).to_bytes()
            return transitions.fit(sample, names, settings.recipe, seed).to_bytes()

    about = {"recipe": settings.recipe, "features": names, "trees": settings.trees, "seed": seed}
    yield (session.fits.fitted(FIT, about, [*sample], fit),)


def backtests(session: Session, fit: str) -> Rows:
    if payload := session.payload(fit):
        yield from map(tuple, Forest.from_bytes(payload).metadata["trials"])


def importances(session: Session, fit: str) -> Rows:
    if payload := session.payload(fit):
        about = Forest.from_bytes(payload).metadata
        yield from ((about["recipe"], *term) for term in about["importances"])


def _sample(context: Context, cells: str) -> tuple[list[str], Sample] | None:
    if not (grown := _grown_tiles(context, cells)):
        return None
    periods, new = context.periods, sum(grown.values(), Counter[int]())
    converted = sum(count for x in periods for year, count in new.items() if x[0] < year <= x[1])
    draw = Draw.of(context.settings.samples, converted, len(grown) * len(periods))
    scenes = context.scenes(grown, [period.start for period in periods])
    tasks = ((x, context.zones(tile)[1] >= 0) for tile, x in zip(grown, scenes, strict=True))
    parts = run_tasks(features.sample, tasks, context.features, periods, draw, context.seed)
    names, samples = zip(*tracked(parts, "Tiles sampled for growth", len(grown)), strict=True)
    return names[0], Sample.joined(samples)


def _grown_tiles(context: Context, cells: str) -> dict[Tile, Counter[int]]:
    """Each year's new cells, in all tiles that grew or in a draw that favours the busy ones."""
    query = (
        f"select tile_x, tile_y, year, sum(count) from {cells} where year > %s "
        "group by 1, 2, 3 order by 2, 1"
    )
    grown: dict[Tile, Counter[int]] = {}
    for x, y, year, count in context.session.rows(query, context.first):
        grown.setdefault(Tile(x, y), Counter())[year] = count
    if len(grown) <= (most := max(SAMPLED_CELLS // context.grid.tile_size**2, 1)):
        return grown
    weights = np.array([counts.total() for counts in grown.values()])
    random = np.random.default_rng(context.seed)
    drawn = set(random.choice(len(weights), most, replace=False, p=weights / weights.sum()))
    return {tile: counts for at, (tile, counts) in enumerate(grown.items()) if at in drawn}
