"""The transition forest: which open cells were built on, and what they looked like before."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecumene.geo.grid import Array
from ecumene.ml.forest import Forest
from ecumene.ml.tuning import Bagged, tune
from ecumene.workflows.growth.methods.extents import built_by, open_in
from ecumene.workflows.growth.methods.features import RECENT, Covariate, Scene, features, inner

TUNING_ROWS, TUNING_TREES = 10_000, 25
TREE_ROWS = 20_000  # that each tree draws; together they still see every row
GROUPS = 10  # of trees, among which the ensemble's members choose


class Recipe(NamedTuple):
    stepwise: bool  # learns from each step between two maps, and not from one long leap
    open_per_converted: int
    leaf: int

    def periods(self, observed: Sequence[int]) -> list[tuple[int, int]]:
        return [*itertools.pairwise(observed)] if self.stepwise else [(observed[0], observed[-1])]

    def columns(self, names: list[str]) -> list[int]:
        return [n for n, name in enumerate(names) if self.stepwise or name not in RECENT]

    def leaf_for(self, converted: Array) -> int:
        """Smaller leaves where few cells converted, or no tree could split."""
        return int(np.clip(converted.sum() // 8, 1, self.leaf))


RECIPES = {"stepwise": Recipe(True, 10, 25), "paper": Recipe(False, 1, 1)}


class Sampling(NamedTuple):
    periods: list[tuple[int, int]]
    rates: tuple[float, float]  # the chance of drawing a cell that stayed open, or was built on
    seed: int


def sampling(
    recipe: Recipe, observed: Sequence[int], new: dict[int, int], free: int, rows: int, seed: int
) -> Sampling:
    """Rates that draw at most about `rows`, given each year's new cells and those still `free`."""
    periods = recipe.periods(observed)
    converted = sum(new.get(year, 0) for year in observed[1:])
    stayed = sum(free + sum(n for year, n in new.items() if year > end) for _, end in periods)
    drawn = min(converted, rows / (1 + recipe.open_per_converted))
    rates = drawn * recipe.open_per_converted / max(stayed, 1), drawn / max(converted, 1)
    return Sampling(periods, rates, seed)


def sample(
    task: tuple[int, Scene, Array], covariates: Sequence[Covariate], plan: Sampling
) -> tuple[Array, Array]:
    """A tile's rows of features, and whether each converted. The task holds its cells in zones."""
    number, scene, in_zone = task
    random, years = np.random.default_rng([plan.seed, number]), inner(scene.first_built).ravel()
    rows, converted = [], []
    for start, end in plan.periods:
        is_built = built_by(years, end)
        drawn = random.random(len(years)) < np.where(is_built, plan.rates[1], plan.rates[0])
        cells = np.flatnonzero(drawn & in_zone & open_in(years, start))
        rows.append(features(scene, covariates, start, plan.periods[0][0], cells))
        converted.append(is_built[cells])
    return np.concatenate(rows), np.concatenate(converted)


def grow(
    rows: Array, converted: Array, names: list[str], recipe: Recipe, trees: int, seed: int
) -> Forest:
    """Tune and select covariates on a part of the rows, then grow the forest on all of them."""
    offered, leaf = recipe.columns(names), recipe.leaf_for(converted)
    part = np.random.default_rng(seed).permutation(len(rows))[:TUNING_ROWS]
    tuned = tune(
        rows[part][:, offered], converted[part], seed, classify=True, trees=TUNING_TREES, leaf=leaf
    )
    kept = [offered[column] for column in tuned.kept]
    most = min(len(rows), TREE_ROWS)
    forest = Bagged(
        rows[:, kept], converted, seed, True, trees, leaf, tuned.candidates, max_samples=most
    ).forest
    forest.metadata.update(
        columns=kept,
        covariates=[names[column] for column in kept],
        importances=[*zip(offered, tuned.importances.tolist(), strict=True)],
    )
    return forest


def grow_plain(
    rows: Array, converted: Array, names: list[str], recipe: Recipe, seed: int
) -> Forest:
    """A small untuned forest, which is enough to tell recipes apart."""
    offered, leaf = recipe.columns(names), recipe.leaf_for(converted)
    candidates = round(len(offered) ** 0.5)
    forest = Bagged(rows[:, offered], converted, seed, True, 50, leaf, candidates).forest
    forest.metadata.update(columns=offered)
    return forest


def scores(forest: Forest | None, rows: Array) -> Array:
    """[cell, group of trees]. Without a forest, the nearest to built land score highest."""
    if forest is None:
        return np.exp(-rows[:, :1]).repeat(GROUPS, axis=1)
    return forest.predict_trees(rows[:, forest.metadata["columns"]], GROUPS)[:, :, 1].T
