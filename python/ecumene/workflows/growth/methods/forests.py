"""The paper's transition forest, and a variant of it that learns from each step between maps."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecumene.geo.grid import Array
from ecumene.ml.forest import Forest
from ecumene.ml.transition_samples import NEIGHBOURS, Period, Sample
from ecumene.ml.tuning import Bagged, tune
from ecumene.workflows.growth.methods.features import RECENT

TUNING_ROWS, TUNING_TREES = 10_000, 25
TREE_ROWS = 20_000  # that each tree draws; together they still see every row


class Recipe(NamedTuple):
    stepwise: bool  # learns from each step between two maps, and not from one long leap
    open_per_converted: int
    leaf: int

    def periods(self, observed: Sequence[int]) -> list[Period]:
        steps = itertools.pairwise(observed if self.stepwise else [observed[0], observed[-1]])
        return [Period(*step) for step in steps]

    def columns(self, names: list[str]) -> list[int]:
        unseen = {NEIGHBOURS} if self.stepwise else {NEIGHBOURS, *RECENT}
        return [n for n, name in enumerate(names) if name not in unseen]

    def balanced(self, sample: Sample, random: np.random.Generator) -> Sample:
        """The converted cells, and an even draw from the open land that the others stand for."""
        chances = sample.weight * ~sample.converted
        count = self.open_per_converted * sample.converted.sum()
        stayed = random.choice(len(chances), count, p=chances / chances.sum())
        return sample.take(random.permutation(np.append(np.flatnonzero(sample.converted), stayed)))


FORESTS = {"stepwise": Recipe(True, 10, 25), "paper": Recipe(False, 1, 1)}


def grow(sample: Sample, names: list[str], name: str, trees: int, seed: int) -> Forest:
    """Tune and select covariates on a part of the rows, then grow the forest on all of them."""
    recipe = FORESTS[name]
    rows, converted, *_ = recipe.balanced(sample, np.random.default_rng(seed))
    # Smaller leaves where few cells converted, or no tree could split.
    offered, leaf = recipe.columns(names), int(np.clip(converted.sum() // 8, 1, recipe.leaf))
    part = rows[:TUNING_ROWS, offered], converted[:TUNING_ROWS]
    tuned = tune(*part, seed, classify=True, trees=TUNING_TREES, leaf=leaf)
    kept = [offered[column] for column in tuned.kept]
    most = min(len(rows), TREE_ROWS)
    forest = Bagged(
        rows[:, kept], converted, seed, True, trees, leaf, tuned.candidates, max_samples=most
    ).forest
    rises = zip(offered, tuned.importances.tolist(), strict=True)
    importances = [(names[column], rise, column in kept) for column, rise in rises]
    forest.metadata.update(recipe=name, columns=kept, importances=importances, trials=[])
    return forest


def scores(forest: Forest, rows: Array) -> Array:
    return forest.predict(rows[:, forest.metadata["columns"]])[:, 1]
