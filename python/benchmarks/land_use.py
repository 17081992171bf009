"""Allocation beside SciPy's HiGHS, a step on 4 million cells, and 100 windows beside one."""

import numpy as np
from scipy import optimize, sparse

from ecumene.grid import Array


def linear_program(utility: Array, demand: Array) -> float | None:
    """The greatest total utility by HiGHS, or None if the demand cannot be met."""
    cells, kinds = np.nonzero(np.isfinite(utility))
    rows, choices = np.r_[cells, len(utility) + kinds], np.tile(np.arange(len(cells)), 2)
    shape = sum(utility.shape), len(cells)
    sums = sparse.csr_array((np.ones(len(rows)), (rows, choices)), shape)
    totals = np.r_[np.ones(len(utility)), demand]
    solved = optimize.linprog(-utility[cells, kinds], A_eq=sums, b_eq=totals, method="highs")
    return -solved.fun if solved.success else None
