"""Cells boiled down to sums and histograms, from which SQL computes every score."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from ecumene.geo.focal import disc_mean
from ecumene.geo.grid import Array

DISC_RADIUS = math.sqrt(1e6 / math.pi)  # metres, for a disc of 1 km²
EMPTY, URBAN, CLASS_BREAKS = 0.1, 1000, (0, 1, 50, 250, 1000)  # people per km²
RATIO, POWERS = 1.2, (-38, 76)  # from a thousandth to a million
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
        marks = np.unique([EMPTY, URBAN, *CLASS_BREAKS, *thresholds])
        powers = RATIO ** (np.arange(POWERS[0] * splits, POWERS[1] * splits + 1) / splits)
        edges = np.sort([*np.union1d(powers, marks), *marks, np.inf])
        is_second = np.diff(edges, prepend=-1) == 0
        cuts = edges * np.where(is_second, 1 + TOLERANCE, 1 - TOLERANCE) + 1e-40 * is_second
        cuts = np.maximum.accumulate(cuts)
        lowest = (np.arange(0x7F81, dtype=np.uint32) << 16).view(np.float32)  # 0 to infinity
        return cls(edges, cuts, np.searchsorted(cuts[:-1], lowest, "right") - 1)

    @property
    def stretches(self) -> Array:
        """A number for each bin, which rises at a threshold's own bin and again after it."""
        is_threshold = np.diff(self.edges, append=-1) == 0
        return 2 * np.cumsum(is_threshold) - is_threshold

    def holding(self, values: Array) -> Array:
        """The bin of each value. Nodata counts as 0."""
        return _bins(np.ascontiguousarray(values, np.float32), self.cuts, self.starts)


def density(people: Array, is_land: Array, sides: Array, km2: Array, halo: int) -> Array:
    """People per km² of the land within 1 km² around each cell.

    `people` and `is_land` have a halo. `sides` and `km2` describe the cells within it.
    """
    on_land = np.where(is_land, np.fmax(people, 0), np.nan)
    return disc_mean(on_land, sides, DISC_RADIUS, halo) / km2


@njit(nogil=True, cache=True)
def zone_sums(estimate: Array, reference: Array, counted: Array, zones: Array, count: int) -> Array:
    """n, ΣM, ΣG, ΣM², ΣG² and Σ(M − G)² of each zone, and last of the cells in no zone.

    Args:
        estimate: M, the map's people as [row, column]. Nodata counts as 0.
        reference: G, the reference's, likewise.
        counted: True for the cells to add up.
        zones: Each cell's zone from 0, or -1.
        count: The number of zones.
    """
    sums = np.zeros((count + 1, 6))
    for row in range(counted.shape[0]):
        for col in range(counted.shape[1]):
            if counted[row, col]:
                m, g = _people(estimate[row, col]), _people(reference[row, col])
                for at, term in enumerate((1.0, m, g, m * m, g * g, (m - g) * (m - g))):
                    sums[zones[row, col], at] += term
    return sums


@njit(nogil=True, cache=True)
def histogram(bins: Array, densities: Array, people: Array, km2: Array, count: int) -> Array:
    """The cells, area, people and highest density in each bin, as [bin, 4].

    Args:
        bins: [cell], each one's bin from 0.
        densities: [cell], in people per km².
        people: [cell].
        km2: [cell], each one's area.
        count: The number of bins.
    """
    totals = np.zeros((count, 4))
    for cell, at in enumerate(bins):
        totals[at, 0] += 1
        totals[at, 1] += km2[cell]
        totals[at, 2] += _people(people[cell])
        totals[at, 3] = max(totals[at, 3], densities[cell])
    return totals


def joint_histogram(one: Array, other: Array, points: Array | None, bins: Bins) -> Array:
    """The cells and points in each pair of bins, as [bin of `other`, bin of `one`, 2]."""
    count = len(bins.edges)
    pairs, found = bins.holding(other) * count + bins.holding(one), np.zeros((count**2, 2))
    found[:, 0] = np.bincount(pairs, minlength=count**2)
    if points is not None:
        found[:, 1] = np.bincount(pairs, points, count**2)
    return found.reshape(count, count, 2)


@njit(inline="always")
def _people(value: float) -> float:
    return np.float64(value) if value > 0 else 0.0


@njit(nogil=True, cache=True)
def _bins(values: Array, cuts: Array, starts: Array) -> Array:
    """A look-up and a step or two for each value, in place of a binary search."""
    found, bits = np.zeros(len(values), np.int64), values.view(np.uint32)
    for cell, value in enumerate(values):
        if value > 0:
            at = starts[bits[cell] >> 16]
            while at + 2 < len(cuts) and cuts[at + 1] <= value:
                at += 1
            found[cell] = at
    return found
