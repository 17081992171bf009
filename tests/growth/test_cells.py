import numpy as np
import pytest

from ecumene.geo.kinds import CATEGORICAL
from ecumene.workflows.growth.methods import candidates, ensemble, transitions
from ecumene.workflows.growth.methods.extents import from_maps, from_years
from ecumene.workflows.growth.methods.features import EDGE, HALO, Covariate, Scene, features, names

NAN = np.nan


def test_cells_that_revert_stay_built_and_are_counted():
    maps = {2000: [1, 0, 0, NAN, NAN], 2003: [0, 1, NAN, 1, NAN], 2004: [0, 1, 0, 0, NAN]}
    first_built, reverted = from_maps({year: np.array(x) for year, x in maps.items()})
    np.testing.assert_array_equal(first_built, [2000, 2003, 0, 2000, NAN])
    cells = {year: np.flatnonzero(x).tolist() for year, x in reverted.items()}
    assert cells == {2000: [], 2003: [0], 2004: [3]}


def test_first_built_years_are_cut_to_the_training_years():
    years = from_years(np.array([0, 1985, 2005, 2011, NAN]), 2000, 2010)
    np.testing.assert_array_equal(years, [0, 2000, 2005, 0, NAN])


def test_features_see_the_year_in_hand_and_classes_as_distances():
    years, classes = np.zeros((2, 5, 5), np.float32)
    years[2, 1], years[2, 3], classes[2, 4] = 2001, 2004, 7
    scene = Scene(np.pad(years, HALO), {"cover": np.pad(classes, HALO)})
    covariates = [Covariate("to 7", {2003: "cover"}, CATEGORICAL, 7)]
    [row] = features(scene, covariates, 2003, 2000, np.array([12]))
    seen = dict(zip(names(covariates), row, strict=True))
    assert (seen[EDGE], seen["to 7"]) == (1, 2)
    assert seen["built share within 1"] == pytest.approx(1 / 9, abs=1e-6)
    assert seen["recent growth within 1"] == pytest.approx(0.5 / 9, abs=1e-6)


def test_trimming_a_pool_drops_no_cell_that_could_win():
    random = np.random.default_rng(0)
    pool = np.zeros(500, [("score", "f4"), ("distance", "f4"), ("draw", "f8"), ("lights", "f4", 3)])
    pool["score"], pool["distance"] = random.integers(1, 6, (2, 500))
    pool["draw"], pool["lights"] = random.permutation(500), random.random((500, 3))
    parts = [candidates.trimmed(part, candidates.Quota(12, 20)) for part in np.split(pool, 2)]
    kept = candidates.trimmed(np.concatenate(parts), candidates.Quota(12, 20))

    def winners(cells):
        taken = []
        for year in range(3):
            score = cells["score"] * cells["lights"][:, year].astype(float)
            ranked = cells["draw"][np.lexsort((cells["draw"], cells["distance"], -score))]
            taken += [draw for draw in ranked if draw not in taken][:4]
        return taken

    assert len(kept) < 70
    assert winners(kept) == winners(pool)


def test_the_ensemble_builds_about_the_demand_and_favours_high_scores():
    scores = np.linspace(0.9, 0.001, 200)[:, None].repeat(10, axis=1)
    zone = ensemble.Zone(0, scores, 100, np.array([[120.0, 140]]), np.array([0.02, 0.05]))
    [[sooner, later]] = ensemble.votes(zone, 50, seed=1) / 50
    assert (sooner.sum(), later.sum()) == pytest.approx((20, 40), abs=0.5)
    assert (sooner <= later).all()
    assert later[:20].mean() > 10 * later[-50:].mean()


@pytest.mark.parametrize(("recipe", "sees_recent"), [("stepwise", True), ("paper", False)])
def test_a_forest_keeps_the_covariates_that_tell(recipe, sees_recent):
    rows = np.random.default_rng(0).random((400, 3), np.float32)
    rows[:, 2] = 1
    converted = (rows[:, 0] < 0.5) & (rows[:, 1] > 0.3)
    columns = [EDGE, "recent growth within 1", "flat"]
    forest = transitions.grow(rows, converted, columns, transitions.RECIPES[recipe], 10, seed=1)
    assert forest.metadata["covariates"] == columns[: 1 + sees_recent]
    near, far = transitions.scores(forest, np.array([[0.1, 0.9, 1], [0.9, 0.9, 1]])).mean(axis=1)
    assert near > far + 0.3
