import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from ecumene.ml.boosting import as_forest
from ecumene.ml.forest import Forest
from ecumene.workflows.imagery.methods.baselines import REACH, with_context


def test_stored_boosted_trees_predict_what_scikit_learn_does():
    random = np.random.default_rng(0)
    rows = random.random((600, 3), np.float32)
    model = HistGradientBoostingRegressor(max_iter=12).fit(rows[:400], 3 + rows[:400].prod(1))
    stored = Forest.from_bytes(as_forest(model).to_bytes())
    assert stored.predict(rows) == pytest.approx(model.predict(rows), abs=1e-9)


def test_context_is_ratios_means_of_known_cells_and_neighbours(landscape):
    _, image = landscape(40, 40)
    image[:, 19, 19] = np.nan
    found, (red, nir) = with_context(image)[:, 20, 20], image
    own = np.array([red, nir, (red - nir) / (red + nir)])
    means = [np.nanmean(own[:, 20 - x : 21 + x, 20 - x : 21 + x], (1, 2)) for x in (0, 1, 3, 7)]
    assert found[:12] == pytest.approx(np.ravel(means), rel=1e-5)
    around = red[19:22, 19:22].ravel()
    assert found[12::2].tolist() == around[[4, 1, 2, 3, 5, 6, 7, 8]].tolist()
    window = image[:, 20 - REACH : 21 + REACH, 20 - REACH : 21 + REACH]
    assert with_context(window)[:, REACH, REACH] == pytest.approx(found, rel=1e-5)
