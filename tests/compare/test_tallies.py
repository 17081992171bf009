import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecumene.workflows.compare.methods.tallies import SPLITS, TOLERANCE, Bins

FINE = Bins.of([], SPLITS)


@settings(deadline=None)  # the first call compiles
@given(st.floats(0, width=32))
def test_a_value_lies_within_its_bin(value):
    [at] = FINE.holding(np.array([value]))
    low, high = FINE.edges[at : at + 2]
    assert low * (1 - TOLERANCE) <= value <= high * (1 + TOLERANCE) + 1e-40


@pytest.mark.parametrize("threshold", [0, 0.1, 7, 1000])
def test_a_threshold_has_a_bin_of_its_own(threshold):
    bins = Bins.of([7])
    [at] = bins.holding(np.array([threshold]))
    assert list(bins.edges[at : at + 2]) == [threshold, threshold]
