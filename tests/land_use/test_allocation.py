import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.land_use import linear_program
from ecumene.workflows.land_use.methods import allocation
from ecumene.workflows.land_use.methods.allocation import BLANK, allocate

BARRED = -np.inf


def total(utility, classes):
    return utility[np.arange(len(utility)), classes].sum(dtype=float)


def assert_certified(utility, demand, found):
    assert np.bincount(found.classes, minlength=len(demand)).tolist() == list(demand)
    priced = utility + found.prices
    assert (priced[np.arange(len(utility)), found.classes] >= priced.max(1) - 1e-9).all()


def test_a_cell_gives_up_its_best_class_to_one_that_would_lose_more():
    utility = np.array([[9, 8], [7, 1], [0, 5]], np.float32)
    found = allocate(utility, np.array([1, 2]))
    assert found.classes.tolist() == [1, 0, 1]
    assert found.prices.tolist() == [-1, 0]


def test_a_forbidden_conversion_is_made_through_a_third_class():
    utility = np.array([[5, 0, BARRED], [BARRED, 5, 0]], np.float32)
    assert allocate(utility, np.array([0, 1, 1])).classes.tolist() == [1, 2]


def test_blank_classes_share_the_rest_by_utility_and_have_one_price():
    utility = np.array([[5, 3, 1], [1, 4, 2], [BARRED, BARRED, 0], [0, 9, 1]], np.float32)
    found = allocate(utility, np.array([BLANK, 1, BLANK]))
    assert found.classes.tolist() == [0, 2, 2, 1]
    assert found.prices.tolist() == [0, -2, 0]


def test_the_shortfall_is_the_least_that_any_allocation_leaves():
    utility = np.array([[1, BARRED], [1, BARRED], [9, 0], [1, BARRED]], np.float32)
    assert allocate(utility, np.array([1, 3])).shortfall.tolist() == [0, 2]


@settings(max_examples=80, deadline=None)
@given(st.integers(0, 2**32), st.integers(1, 60), st.integers(2, 6), st.booleans(), st.booleans())
def test_the_total_utility_is_that_of_linear_programming(seed, cells, kinds, has_ties, has_bars):
    random = np.random.default_rng(seed)
    utility = random.normal(size=(cells, kinds)).astype(np.float32)
    utility = utility.round() if has_ties else utility
    if has_bars:
        is_other = random.integers(kinds, size=(cells, 1)) != np.arange(kinds)
        utility[is_other & (random.random(utility.shape) < 0.5)] = BARRED
    demand = random.multinomial(cells, random.dirichlet(np.full(kinds, 4)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(allocation, "SMALL", 16)  # so that these cases start warm too
        found = allocate(utility, demand)
    best = linear_program(utility, demand, "highs-ds")  # interior points can stall on tiny cases
    assert found.shortfall.any() == (best is None)
    if best is not None:
        assert total(utility, found.classes) == pytest.approx(best, abs=1e-6)
        assert_certified(utility, demand, found)


def test_prices_certify_a_large_case_with_a_rare_class():
    utility = np.random.default_rng(1).gumbel(size=(60_000, 4)).astype(np.float32)
    demand = np.array([50_000, 9_997, 3, 0])
    assert_certified(utility, demand, allocate(utility, demand))
