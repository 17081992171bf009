"""Grow a forest as in Stevens et al. (2015): tune it and choose its covariates out of bag.

Error is the mean squared error; for classes, that of their probabilities (the Brier score).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from ecumene.executor import cores
from ecumene.forest.trees import Forest
from ecumene.grid import Array

TRIAL_TREES = 100
PERMUTED_ROWS = 2000  # for each tree: over a forest, more adds time and no precision


class Trial(NamedTuple):
    round: int  # of covariate selection, from 1
    covariates: int
    candidates: int  # covariates tried at each split
    error: float


@dataclass(frozen=True)
class Tuned:
    forest: Forest  # takes `rows[:, kept]`
    kept: list[int]
    importances: Array  # of every column, when last tried: the rise in error as it is shuffled
    candidates: int
    trials: list[Trial]
    out_of_bag: Array  # each row's prediction by the trees that did not see it
    error: float


def tune(
    rows: Array,
    response: Array,
    seed: int,
    *,
    classify: bool = False,
    trees: int = 500,
    leaf: int = 1,
    select: bool = True,
) -> Tuned:
    """Choose the candidates per split, drop covariates of no importance, and refit until none goes.

    `rows` may hold NaN. `leaf` is the fewest rows in a leaf.
    """
    rows = np.asarray(rows, np.float32)
    kept, importances = np.arange(rows.shape[1]), np.zeros(rows.shape[1])
    trials: list[Trial] = []
    while True:
        number = trials[-1].round + 1 if trials else 1
        errors = {
            candidates: Bagged(
                rows[:, kept], response, seed, classify, min(trees, TRIAL_TREES), leaf, candidates
            ).error()
            for candidates in _candidates(len(kept), classify)
        }
        trials += [Trial(number, len(kept), *trial) for trial in errors.items()]
        best = min(errors, key=errors.__getitem__)
        bagged = Bagged(rows[:, kept], response, seed, classify, trees, leaf, best)
        importances[kept] = bagged.importances(np.random.default_rng(seed))
        useful = kept[importances[kept] > 0]
        if not select or len(useful) in (0, len(kept)):
            scores = bagged.out_of_bag, bagged.error()
            return Tuned(bagged.forest, kept.tolist(), importances, best, trials, *scores)
        kept = useful


def _candidates(width: int, classify: bool) -> list[int]:
    """Breiman's usual number, its half and its double."""
    usual = np.sqrt(width) if classify else width / 3
    return sorted({int(np.clip(round(usual * factor), 1, width)) for factor in (0.5, 1, 2)})


class Bagged:
    """One forest, with what can be learned from the rows that each tree left out."""

    def __init__(
        self,
        rows: Array,
        response: Array,
        seed: int,
        classify: bool,
        trees: int,
        leaf: int,
        candidates: int,
        **limits: int | None,
    ) -> None:
        model = (RandomForestClassifier if classify else RandomForestRegressor)(
            trees,
            min_samples_leaf=leaf,
            max_features=candidates,
            random_state=seed,
            # Small trees are grown mostly under the GIL, where threads only get in the way.
            n_jobs=cores() if len(rows) > 2000 else 1,
            **limits,
        ).fit(rows, response)
        self.forest, self._rows = Forest.from_sklearn(model), rows
        self._truth = (response[:, None] == model.classes_).astype(float) if classify else response
        self._unseen = np.array(
            [np.bincount(drawn, minlength=len(rows)) == 0 for drawn in model.estimators_samples_]
        )
        totals, counts = np.zeros(self._truth.shape), np.zeros(self._truth.shape)
        for tree, unseen in self._trees():
            totals[unseen] += tree.predict(rows[unseen])
            counts[unseen] += 1
        # A row that every tree saw gets the plain mean.
        self.out_of_bag = np.where(counts, totals / np.maximum(counts, 1), self._truth.mean(axis=0))

    def without(self, row: int) -> Forest:
        """The trees that did not see a row."""
        return self.forest.subset(self._unseen[:, row])

    def error(self) -> float:
        return float(np.mean((self.out_of_bag - self._truth) ** 2))

    def importances(self, random: np.random.Generator) -> Array:
        """The mean rise in a tree's error when each covariate is shuffled among its unseen rows."""
        width = self.forest.width
        rises = np.zeros(width)
        for tree, unseen in self._trees():
            chosen = random.permutation(unseen)[:PERMUTED_ROWS]
            copies = np.tile(self._rows[chosen], (width + 1, 1, 1))
            for column in range(width):
                copies[column + 1, :, column] = random.permutation(copies[0, :, column])
            truth = self._truth[chosen]
            predicted = tree.predict(copies.reshape(-1, width)).reshape(width + 1, *truth.shape)
            errors = ((predicted - truth) ** 2).reshape(width + 1, -1).mean(axis=1)
            rises += errors[1:] - errors[0]
        return rises / len(self.forest)

    def _trees(self) -> Iterator[tuple[Forest, Array]]:
        for number, unseen in enumerate(self._unseen):
            if unseen.any():
                yield self.forest.subset([number]), np.flatnonzero(unseen)
