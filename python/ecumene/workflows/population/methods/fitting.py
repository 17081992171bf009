"""Fitting a method to its source zones.

Out-of-bag error says how well zone means are predicted, but the forest is used on cells, to share
a count. So the design and the strength are chosen by a rehearsal of that: each zone is merged with
its nearest neighbours, and gets its share of their people back by the weights that its cells have
from trees that never saw it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ecumene.geo.grid import Array
from ecumene.ml.tuning import Bagged, Tuned, tune, usual_candidates

NEIGHBOURS = 3
REHEARSAL_TREES = 200
STRENGTHS = np.linspace(0, 1, 11).round(1).tolist()


class Zones(NamedTuple):
    """The source zones that hold both people and weight, with a sample of their cells."""

    people: Array
    response: Array  # ln(people per unit of weight)
    means: Array  # [zone, over all cells or by weight, feature]
    places: Array  # [zone, 2]
    cells: Array  # [cell, feature], zone by zone
    cell_zones: Array
    cell_weights: Array


class Design(NamedTuple):
    """One way to describe the zones to a forest, and to grow its trees."""

    has_scales: bool
    by_weight: bool
    columns: list[int]
    random_splits: bool
    leaf: int

    def rows(self, zones: Zones) -> Array:
        return zones.means[:, int(self.by_weight), self.columns]


class Rehearsal(NamedTuple):
    design: Design
    strength: float
    errors: Array  # each zone's absolute error, in people
    # The variance of ln(estimate / census) for each factor of e by which a count is divided.
    scatter: float


@dataclass(frozen=True)
class FittedMethod:
    tuned: Tuned
    rehearsals: list[Rehearsal]
    chosen: Rehearsal


def fit(
    zones: Zones, designs: list[Design], strength: float | None, trees: int, seed: int
) -> FittedMethod:
    """Choose a design and, unless it is given, the strength. Then tune the forest."""
    merged = KDTree(zones.places).query(zones.places, NEIGHBOURS + 1)[1]
    rehearsals = []
    for design in designs:
        # Covariates are selected only afterwards: that sees every zone, and finds sense in noise.
        predicted = _unseen_cells(zones, design, min(trees, REHEARSAL_TREES), seed)
        for tried in STRENGTHS if strength is None else [strength]:
            outcome = _share_out(zones, merged, np.exp(tried * predicted))
            rehearsals.append(Rehearsal(design, tried, *outcome))
    chosen = choose(rehearsals)
    design = chosen.design
    tuned = tune(
        design.rows(zones),
        zones.response,
        seed,
        trees=trees,
        leaf=design.leaf,
        random_splits=design.random_splits,
    )
    return FittedMethod(tuned, rehearsals, chosen)


def choose(rehearsals: list[Rehearsal]) -> Rehearsal:
    """The best, but random splits and each step of strength must win by more than chance."""
    ranked = sorted(rehearsals, key=lambda rehearsal: rehearsal.errors.sum())
    usual = next((x for x in ranked if not x.design.random_splits), ranked[0])
    best = usual if _as_good(usual, ranked[0]) else ranked[0]
    as_good = (x for x in rehearsals if x.design == best.design and _as_good(x, best))
    return min(as_good, key=lambda rehearsal: rehearsal.strength)


def _as_good(other: Rehearsal, best: Rehearsal) -> bool:
    """Whether it is within one standard error of the best, comparing zone by zone."""
    losses = other.errors - best.errors
    return bool(losses.mean() <= losses.std() / np.sqrt(len(losses)))


def _unseen_cells(zones: Zones, design: Design, trees: int, seed: int) -> Array:
    """Each sampled cell's prediction by the trees that did not see its zone."""
    rows, at_random = design.rows(zones), design.random_splits
    candidates = max(round(usual_candidates(rows.shape[1], False, at_random)), 1)
    bagged = Bagged(
        rows, zones.response, seed, False, trees, design.leaf, candidates, random_splits=at_random
    )
    return bagged.predict_unseen(zones.cells.take(design.columns, axis=1), zones.cell_zones)


def _share_out(zones: Zones, merged: Array, multipliers: Array) -> tuple[Array, float]:
    """The errors and the scatter, when each zone gets its share of the zones merged with it."""
    weights = np.bincount(zones.cell_zones, zones.cell_weights * multipliers)
    shares = weights / weights[merged].sum(axis=1)
    estimates = shares * zones.people[merged].sum(axis=1)
    scatter = np.sum(np.log(estimates / zones.people) ** 2) / -np.log(shares).sum()
    return np.abs(estimates - zones.people), float(scatter)
