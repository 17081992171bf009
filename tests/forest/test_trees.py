import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor

from ecumene.common.problems import InputError
from ecumene.ml.distinct import distinct_rows
from ecumene.ml.forest import Forest
from ecumene.ml.tuning import Bagged, tune


def sample(count, seed=0, missing=0.0):
    """Rows whose response follows the first two of four columns."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, 4)).astype(np.float32)
    response = 3 * rows[:, 0] + rows[:, 1] ** 2 + random.normal(0, 0.1, count)
    rows[random.random(rows.shape) < missing] = np.nan
    return rows, response


@pytest.fixture(scope="module")
def model():
    return RandomForestRegressor(12, random_state=0).fit(*sample(300))


@pytest.mark.parametrize("missing_in_training", [0, 0.2])
@pytest.mark.parametrize("count", [1, 33, 5000])
def test_a_regression_equals_scikit_learn_to_the_bit(missing_in_training, count):
    model = RandomForestRegressor(12, random_state=0).fit(*sample(300, 0, missing_in_training))
    rows, _ = sample(count, 1, missing=0.1)
    assert np.array_equal(Forest.from_sklearn(model).predict(rows), model.predict(rows))


def test_smooth_rows_and_rows_on_a_threshold_equal_scikit_learn(model):
    on_threshold = np.repeat(model.estimators_[0].tree_.threshold[:, None], 4, axis=1)
    smooth = np.sin(np.arange(5000)[:, None] / [300, 500, 700, 1100])
    rows = np.vstack([on_threshold, smooth]).astype(np.float32)
    assert np.array_equal(Forest.from_sklearn(model).predict(rows), model.predict(rows))


@pytest.mark.parametrize("count", [31, 2048, 4099])
def test_rows_that_keep_together_equal_scikit_learn_in_every_class_and_group(count):
    rows, response = sample(300, missing=0.1)
    model = RandomForestClassifier(6, random_state=0).fit(rows, np.digitize(response, [0, 2]))
    rows = np.sin(np.arange(count)[:, None] / [300, 500, 700, 1100]).astype(np.float32)
    rows[20:90, 1] = np.nan
    forest = Forest.from_sklearn(model)
    assert np.array_equal(forest.predict(rows), model.predict_proba(rows))
    each = [tree.predict_proba(rows) for tree in model.estimators_]
    assert np.array_equal(forest.predict_trees(rows), each)


def test_class_probabilities_equal_scikit_learn():
    rows, response = sample(300)
    model = RandomForestClassifier(12, min_samples_leaf=3, random_state=0)
    forest = Forest.from_sklearn(model.fit(rows, np.digitize(response, [0, 2]) * 10))
    rows, _ = sample(500, 1)
    assert forest.classes == [0, 10, 20]
    assert np.array_equal(forest.predict(rows), model.predict_proba(rows))


def test_trees_come_alone_or_in_groups(model):
    rows, _ = sample(50, 1)
    each = np.array([tree.predict(rows) for tree in model.estimators_])
    forest = Forest.from_sklearn(model)
    assert np.array_equal(forest.predict_trees(rows), each)
    assert forest.predict_trees(rows, 5)[1] == pytest.approx(each[[1, 6, 11]].mean(axis=0))
    assert forest.predict(rows[:0]).shape == (0,)


def test_a_saved_forest_comes_back_with_its_metadata(model):
    rows, _ = sample(50, 1)
    forest = Forest.from_bytes(Forest.from_sklearn(model).to_bytes({"covariates": ["año"]}))
    assert forest.metadata == {"covariates": ["año"]}
    assert np.array_equal(forest.predict(rows), model.predict(rows))


def test_other_files_and_damaged_forests_are_refused(model):
    forest = Forest.from_sklearn(model)
    damaged = [
        replace(forest, children=forest.children + 1),
        replace(forest, children=np.zeros_like(forest.children)),
        replace(forest, roots=forest.roots + 10**6),
        replace(forest, width=1),
        replace(forest, values=forest.values[:, :5].copy()),
    ]
    for data in b"", pickle.dumps(model), forest.to_bytes()[:-9], *(x.to_bytes() for x in damaged):
        with pytest.raises(InputError, match="not a forest"):
            Forest.from_bytes(data)


def test_out_of_bag_predictions_equal_scikit_learn():
    rows, response = sample(100)
    model = RandomForestRegressor(40, max_features=2, oob_score=True, random_state=7)
    ours = Bagged(rows, response, 7, False, 40, 1, 2).out_of_bag
    assert ours == pytest.approx(model.fit(rows, response).oob_prediction_)


@pytest.mark.parametrize("classify", [False, True])
def test_tuning_ranks_covariates_and_drops_one_that_says_nothing(classify):
    rows, response = sample(300)
    rows[:, 3] = 1
    tuned = tune(rows, response > 1 if classify else response, 0, classify=classify, trees=30)
    assert tuned.importances[0] > tuned.importances[1] > abs(tuned.importances[2])
    assert tuned.kept[:2] == [0, 1] and 3 not in tuned.kept
    assert tuned.forest.width == len(tuned.kept)
    last = [trial for trial in tuned.trials if trial.round == tuned.trials[-1].round]
    assert tuned.candidates == min(last, key=lambda trial: trial.error).candidates


def test_random_splits_are_scored_like_scikit_learns_and_tuned_from_all_covariates():
    rows, response = sample(100, missing=0.1)
    model = ExtraTreesRegressor(40, bootstrap=True, oob_score=True, random_state=7)
    ours = Bagged(rows, response, 7, False, 40, 1, 4, random_splits=True)
    assert ours.out_of_bag == pytest.approx(model.fit(rows, response).oob_prediction_)
    tuned = tune(rows, response, 0, trees=20, select=False, random_splits=True)
    assert [trial.candidates for trial in tuned.trials] == [2, 4]


def test_repeated_rows_and_rows_beyond_every_threshold_are_found_and_scored_alike(model):
    rows = np.tile(np.vstack([sample(20, 1, 0.2)[0], [[50] * 4, [60] * 4]]), (100, 1))
    rows, forest = rows.astype(np.float32), Forest.from_sklearn(model)
    assert len(distinct_rows(rows, forest._range)[0]) == 21
    assert np.array_equal(forest.predict(rows), model.predict(rows))
