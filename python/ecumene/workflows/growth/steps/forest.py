"""Choosing a recipe by a backtest within the training years, and fitting its forest."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.common.progress import Step, tracked
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array, Tile
from ecumene.ml.forest import Forest
from ecumene.workflows.growth.methods import candidates, transitions
from ecumene.workflows.growth.methods.features import names
from ecumene.workflows.growth.methods.transitions import RECIPES, TUNING_ROWS, Recipe
from ecumene.workflows.growth.steps.context import Context

FIT = "growth"
SAMPLED_CELLS = 48 * 256**2
FEWEST = 5  # cells, converted and not, that a forest needs


class TrainingTiles:
    """The tiles that forests learn from: all that grew, or a draw that favours the busy ones."""

    def __init__(self, context: Context, cells: str) -> None:
        self.context = context
        query = f"select tile_x, tile_y, year, sum(count) from {cells} group by 1, 2, 3"
        counts: dict[Tile, Counter[int]] = {}
        for x, y, year, count in context.session.rows(query):
            counts.setdefault(Tile(x, y), Counter())[year or 0] = count
        growth = {k: sum(n for y, n in v.items() if y > context.first) for k, v in counts.items()}
        self.tiles = sorted(tile for tile, count in growth.items() if count)
        if len(self.tiles) > (most := SAMPLED_CELLS // context.grid.tile_size**2):
            weights = np.array([growth[tile] for tile in self.tiles])
            random = np.random.default_rng(context.seed)
            drawn = random.choice(len(weights), most, replace=False, p=weights / weights.sum())
            self.tiles = [self.tiles[n] for n in sorted(drawn)]
        self.new = sum((counts[tile] for tile in self.tiles), Counter[int]())
        self.free = self.new.pop(0, 0)

    def sample(self, recipe: Recipe, years: Sequence[int], most: int) -> tuple[Array, Array] | None:
        """Rows of features and whether each converted, unless there is too little to learn from."""
        context = self.context
        if not self.tiles:
            return None
        plan = transitions.sampling(recipe, years, self.new, self.free, most, context.seed)
        scenes = context.scenes(self.tiles, [start for start, _ in plan.periods])
        tasks = (
            (number, scene, context.zones(tile)[1] >= 0)
            for number, (tile, scene) in enumerate(zip(self.tiles, scenes, strict=True))
        )
        parts = run_tasks(transitions.sample, tasks, context.covariates, plan)
        shown = tracked(parts, "Tiles sampled for growth", len(self.tiles))
        rows, converted = map(np.concatenate, zip(*shown, strict=True))
        return (rows, converted) if FEWEST <= converted.sum() <= len(rows) - FEWEST else None


def backtests(session: Session, tiles: str, extents: str, cells: str) -> Rows:
    """Learn from the first two thirds of the training years, and place the growth of the rest."""
    context = Context(session, tiles, extents)
    training, observed = TrainingTiles(context, cells), context.observed
    two_thirds = context.last - (context.last - context.first) / 3
    years = observed[: max(sum(year <= two_thirds + 0.5 for year in observed[:-1]), 2)]
    new = sum(count for year, count in training.new.items() if year > years[-1])
    forests: dict[str, Forest | None] = {}
    for name, recipe in RECIPES.items() if new else ():
        if sample := training.sample(recipe, years, min(context.settings.samples, TUNING_ROWS)):
            columns = names(context.covariates)
            forests[name] = transitions.grow_plain(*sample, columns, recipe, context.seed)
    if not forests:
        return

    scoring = candidates.Scoring(context.grid, None, context.covariates, years, context.seed)
    unlit = np.ones((context.grid.tile_size**2, 0))
    tasks = (
        candidates.Task(tile, scene, context.zones(tile)[1], [], unlit)
        for tile, scene in zip(
            training.tiles, context.scenes(training.tiles, years[-1:]), strict=True
        )
    )
    hits: Counter[str] = Counter()
    for found in run_tasks(candidates.backtest, tasks, scoring, forests | {"edge": None}):
        hits.update(found)
    for name, count in hits.items():
        yield name, years[-1], context.last, new, count


def transition_forest(session: Session, tiles: str, extents: str, cells: str, tested: str) -> Rows:
    """The one row of the forest, or none if there was too little to learn from."""
    context = Context(session, tiles, extents)
    settings, columns = context.settings, names(context.covariates)
    name: str = settings.recipe
    if name == "auto":
        hits = dict(session.rows(f"select recipe, hits from {tested}"))
        name = max(RECIPES, key=lambda recipe: hits.get(recipe, 0))
    sample = TrainingTiles(context, cells).sample(RECIPES[name], context.observed, settings.samples)
    if sample is None:
        session.fits.forget(FIT)
        return

    def fit() -> bytes:
        with Step("Growing the transition forest"):
            grown = transitions.grow(*sample, columns, RECIPES[name], settings.trees, context.seed)
        return grown.to_bytes()

    about = {"recipe": name, "features": columns, "trees": settings.trees, "seed": context.seed}
    yield name, columns, session.fits.fitted(FIT, about, [*sample], fit)


def importances(session: Session, fit: str) -> Rows:
    for recipe, columns in session.rows(f"select recipe, features from {fit}"):
        about = session.forest(fit).metadata
        for column, importance in about["importances"]:
            yield recipe, columns[column], importance, column in about["columns"]
