"""Whole people that add up in both directions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ecumene.workflows.population.whole_people import whole_groups, whole_zones


def rounded(groups):
    whole = whole_zones(groups.sum(axis=1), np.nan)
    return whole, whole_groups(groups, whole)


@settings(max_examples=200, deadline=None)
@given(arrays(float, st.tuples(st.integers(1, 12), st.integers(1, 5)), elements=st.floats(0, 50)))
def test_every_figure_is_rounded_up_or_down_and_all_add_up(groups):
    whole, parts = rounded(groups)
    assert whole.sum() == pytest.approx(groups.sum(), abs=0.5 + 1e-9)
    assert (abs(whole - groups.sum(axis=1)) < 1 + 1e-9).all()
    assert (parts.sum(axis=1) == whole).all()
    assert (abs(parts - groups) < 1 + 1e-9).all() and (parts >= 0).all()


def test_a_small_group_keeps_its_total():
    whole, parts = rounded(np.tile([0.3, 4.0, 5.7], (1000, 1)))
    assert set(whole) == {10} and list(parts.sum(axis=0)) == [300, 4000, 5700]


def test_every_group_keeps_its_total_among_many():
    groups = np.random.default_rng(0).gamma(0.3, np.geomspace(0.1, 100, 36), (5000, 36))
    assert abs(rounded(groups)[1].sum(axis=0) - groups.sum(axis=0)).max() < 1


def test_a_level_that_holds_everybody_sums_to_the_census():
    people = np.array([6e8, 4e8 - 1], np.float32).astype(float) + 30
    assert whole_zones(people, 1e9 - 1).sum() == 1e9 - 1
    assert list(whole_zones(np.array([1000.0, 10.4]), 5000)) == [1000, 10]
