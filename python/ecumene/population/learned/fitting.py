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

from ecumene.forest.tuning import Bagged, Tuned, tune
from ecumene.grid import Array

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
    """One way to describe the zones to the forest."""

    has_scales: bool
    by_weight: bool
    columns: list[int]

    def rows(self, zones: Zones) -> Array:
        return zones.means[:, int(self.by_weight), self.columns]


class Rehearsal(NamedTuple):
    design: Design
    strength: float
    errors: Array  # each zone's absolute error, in people


@dataclass(frozen=True)
class Fit:
    tuned: Tuned
    rehearsals: list[Rehearsal]
    chosen: Rehearsal


def fit(
    zones: Zones, designs: list[Design], strength: float | None, trees: int, leaf: int, seed: int
) -> Fit:
    """Choose a design and, unless it is given, the strength. Then tune the forest."""
    rehearsals = []
    for design in designs:
        # Covariates are selected only afterwards: that sees every zone, and finds sense in noise.
        predicted = _unseen_cells(zones, design, min(trees, REHEARSAL_TREES), leaf, seed)
        for tried in STRENGTHS if strength is None else [strength]:
            rehearsals.append(Rehearsal(design, tried, _errors(zones, np.exp(tried * predicted))))
    best = min(rehearsals, key=lambda rehearsal: rehearsal.errors.sum())
    weakest = next(x for x in rehearsals if x.design == best.design and _as_good(x, best))
    tuned = tune(best.design.rows(zones), zones.response, seed, trees=trees, leaf=leaf)
    return Fit(tuned, rehearsals, weakest)


def _as_good(weaker: Rehearsal, best: Rehearsal) -> bool:
    """Whether it is within one standard error of the best, comparing zone by zone."""
    losses = weaker.errors - best.errors
    return bool(losses.mean() <= losses.std() / np.sqrt(len(losses)))


def _unseen_cells(zones: Zones, design: Design, trees: int, leaf: int, seed: int) -> Array:
    """Each sampled cell's prediction by the trees that did not see its zone."""
    candidates = max(round(len(design.columns) / 3), 1)
    bagged = Bagged(design.rows(zones), zones.response, seed, False, trees, leaf, candidates)
    ends = np.flatnonzero(np.diff(zones.cell_zones)) + 1
    predicted = []
    for zone, cells in enumerate(np.split(zones.cells[:, design.columns], ends)):
        unseen = bagged.without(zone)
        predicted.append(
            unseen.predict(cells) if len(unseen) else np.full(len(cells), zones.response.mean())
        )
    return np.concatenate(predicted)


def _errors(zones: Zones, multipliers: Array) -> Array:
    merged = KDTree(zones.places).query(zones.places, NEIGHBOURS + 1)[1]
    weights = np.bincount(zones.cell_zones, zones.cell_weights * multipliers)
    estimates = zones.people[merged].sum(axis=1) * weights / weights[merged].sum(axis=1)
    return np.abs(estimates - zones.people)
