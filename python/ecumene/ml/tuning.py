"""Grow a forest as in Stevens et al. (2015): tune it and choose its covariates out of bag.

Error is the mean squared error; for classes, that of their probabilities (the Brier score).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn import ensemble

from ecumene.common.executor import cores
from ecumene.geo.grid import Array
from ecumene.ml.forest import Forest

TRIAL_TREES = 100
PERMUTED_ROWS = 2000  # for each tree: over a forest, more adds time and no precision
MODELS = {  # by whether they classify, and whether they split at random
    (False, False): ensemble.RandomForestRegressor,
    (True, False): ensemble.RandomForestClassifier,
    (False, True): ensemble.ExtraTreesRegressor,
    (True, True): ensemble.ExtraTreesClassifier,
}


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
    random_splits: bool = False,
) -> Tuned:
    """Choose the candidates per split, drop covariates of no importance, and refit until none goes.

    `rows` may hold NaN. `leaf` is the fewest rows in a leaf. With `random_splits`, each candidate
    is cut at a random value (Geurts et al. 2006), which makes the forest's response smoother.
    """
    rows = np.asarray(rows, np.float32)
    kept, importances = np.arange(rows.shape[1]), np.zeros(rows.shape[1])
    trials: list[Trial] = []

    def grown(count: int, candidates: int) -> Bagged:
        return Bagged(
            rows[:, kept], response, seed, classify, count, leaf, candidates,
            random_splits=random_splits,
        )  # fmt: skip

    while True:
        number = trials[-1].round + 1 if trials else 1
        usual = usual_candidates(len(kept), classify, random_splits)
        tried = {int(np.clip(round(usual * factor), 1, len(kept))) for factor in (0.5, 1, 2)}
        errors = {x: grown(min(trees, TRIAL_TREES), x).error() for x in sorted(tried)}
        trials += [Trial(number, len(kept), *trial) for trial in errors.items()]
        best = min(errors, key=errors.__getitem__)
        bagged = grown(trees, best)
        importances[kept] = bagged.importances(np.random.default_rng(seed))
        useful = kept[importances[kept] > 0]
        if not select or len(useful) in (0, len(kept)):
            scores = bagged.out_of_bag, bagged.error()
            return Tuned(bagged.forest, kept.tolist(), importances, best, trials, *scores)
        kept = useful


def usual_candidates(width: int, classify: bool, random_splits: bool) -> float:
    """The covariates to try at a split, as each kind of forest's authors advise."""
    return width**0.5 if classify else width if random_splits else width / 3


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
        *,
        random_splits: bool = False,
        **limits: Any,
    ) -> None:
        model = MODELS[classify, random_splits](
            trees,
            bootstrap=True,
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
        self.out_of_bag = self.predict_unseen(rows, np.arange(len(rows)))

    def predict_unseen(self, rows: Array, owners: Array) -> Array:
        """Predict each of `rows` by the trees that left out its owner, a row of the training."""
        totals, counts = np.zeros((2, len(rows), *self._truth.shape[1:]))
        for number, unseen in enumerate(self._unseen):
            chosen = np.flatnonzero(unseen[owners])
            totals[chosen] += self.forest.subset([number]).predict(rows[chosen])
            counts[chosen] += 1
        # A row that every tree saw gets the plain mean.
        return np.where(counts, totals / np.maximum(counts, 1), self._truth.mean(axis=0))

    def error(self) -> float:
        return float(np.mean((self.out_of_bag - self._truth) ** 2))

    def importances(self, random: np.random.Generator) -> Array:
        """The mean rise in a tree's error when each covariate is shuffled among its unseen rows."""
        width = self.forest.width
        rises = np.zeros(width)
        for number in np.flatnonzero(self._unseen.any(axis=1)):
            tree = self.forest.subset([number])
            chosen = random.permutation(np.flatnonzero(self._unseen[number]))[:PERMUTED_ROWS]
            copies = np.tile(self._rows[chosen], (width + 1, 1, 1))
            for column in range(width):
                copies[column + 1, :, column] = random.permutation(copies[0, :, column])
            truth = self._truth[chosen]
            predicted = tree.predict(copies.reshape(-1, width)).reshape(width + 1, *truth.shape)
            errors = ((predicted - truth) ** 2).reshape(width + 1, -1).mean(axis=1)
            rises += errors[1:] - errors[0]
        return rises / len(self.forest)
