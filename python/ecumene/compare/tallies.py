"""Cells boiled down to sums and histograms, from which SQL computes every score."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from ecumene.derived.filters import disc_mean
from ecumene.derived.metres import cell_sides
from ecumene.grid import Array, Grid, Window

DISC_RADIUS = math.sqrt(1e6 / math.pi)  # metres, for a disc of 1 km²
BREAKS = (0, 0.1, 1, 50, 250, 1000)  # the densities that macros/compare/scores.sql tests for
POWERS = (-38, 76)  # of 1.2: from a thousandth to a million
SPLITS = 8  # fine bins to a power, which keep the Pareto number within a few hundredths
TOLERANCE = 1e-6  # within which float32 cannot tell a density from a threshold


class Bins(NamedTuple):
    """Bin i runs from edges[i] to edges[i + 1]. A threshold is an edge twice.

    So values that equal it have a bin of their own, and SQL can tell `above` from `at least`.
    """

    edges: Array
    cuts: Array  # the edges, moved to allow for rounding
    starts: Array  # the first bin to try, by the top 16 bits of a float32

    @classmethod
    def of(cls, thresholds: Iterable[float], splits: int = 1) -> Self:
        marks = np.unique([*BREAKS, *thresholds])
        powers = 1.2 ** (np.arange(POWERS[0] * splits, POWERS[1] * splits + 1) / splits)
        edges = np.sort([*np.union1d(powers, marks), *marks, np.inf])
        is_second = np.diff(edges, prepend=-1) == 0
        cuts = edges * np.where(is_second, 1 + TOLERANCE, 1 - TOLERANCE) + 1e-40 * is_second
        cuts = np.maximum.accumulate(cuts)
        lowest = (np.arange(0x7F80, dtype=np.uint32) << 16).view(np.float32)
        return cls(edges, cuts, np.searchsorted(cuts, lowest, "right") - 1)


def density(people: Array, is_land: Array, grid: Grid, window: Window, halo: int) -> Array:
    """People per km² of the land within 1 km² around each cell. The inputs have a halo."""
    on_land = np.where(is_land, np.fmax(people, 0), np.nan)
    means = disc_mean(on_land, cell_sides(grid, window), DISC_RADIUS, halo)
    return means * (1e6 / grid.cell_areas(window))


@njit(nogil=True, cache=True)
def zone_sums(estimate: Array, reference: Array, counted: Array, zones: Array, count: int) -> Array:
    """n, ΣM, ΣG, ΣM², ΣG² and Σ(M − G)² of each zone, and last of the cells in no zone."""
    sums = np.zeros((count + 1, 6))
    for row in range(counted.shape[0]):
        for col in range(counted.shape[1]):
            if counted[row, col]:
                m, g = _people(estimate[row, col]), _people(reference[row, col])
                for at, term in enumerate((1.0, m, g, m * m, g * g, (m - g) * (m - g))):
                    sums[zones[row, col], at] += term
    return sums


@njit(nogil=True, cache=True)
def histogram(densities: Array, people: Array, areas: Array, counted: Array, bins: Bins) -> Array:
    """The cells, area, people and highest density in each bin."""
    totals, bits = np.zeros((len(bins.edges), 4)), densities.view(np.uint32)
    for row in range(counted.shape[0]):
        for col in range(counted.shape[1]):
            if counted[row, col]:
                at = _bin(densities[row, col], bits[row, col], bins.cuts, bins.starts)
                totals[at, 0] += 1
                totals[at, 1] += areas[row, col]
                totals[at, 2] += _people(people[row, col])
                totals[at, 3] = max(totals[at, 3], densities[row, col])
    return totals


@njit(nogil=True, cache=True)
def joint_histogram(one: Array, other: Array, counted: Array, bins: Bins) -> Array:
    """The cells in each pair of bins."""
    cells, cuts, starts = np.zeros((len(bins.edges), len(bins.edges))), bins.cuts, bins.starts
    bits, other_bits = one.view(np.uint32), other.view(np.uint32)
    for row in range(counted.shape[0]):
        for col in range(counted.shape[1]):
            if counted[row, col]:
                i = _bin(one[row, col], bits[row, col], cuts, starts)
                j = _bin(other[row, col], other_bits[row, col], cuts, starts)
                cells[i, j] += 1
    return cells


@njit(inline="always")
def _people(value: float) -> float:
    return np.float64(value) if value > 0 else 0.0


@njit(inline="always")
def _bin(value: float, bits: int, cuts: Array, starts: Array) -> int:
    """A look-up and a step or two, in place of a binary search. Nodata counts as 0."""
    if not value > 0:
        return 0
    at: int = starts[min(np.int64(bits) >> 16, len(starts) - 1)]
    while at + 2 < len(cuts) and cuts[at + 1] <= value:
        at += 1
    return at
