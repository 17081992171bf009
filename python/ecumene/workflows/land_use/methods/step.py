"""One step in one region: pressure, suitability, utility, land, and then people."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ecumene.geo.grid import Array
from ecumene.workflows.land_use.methods import people, scatter
from ecumene.workflows.land_use.methods.allocation import Allocation, allocate
from ecumene.workflows.land_use.methods.economics import Values
from ecumene.workflows.land_use.methods.people import Homes
from ecumene.workflows.land_use.methods.terms import (
    Equation,
    Form,
    RegionState,
    evaluate,
    land_terms,
    site_terms,
)


class Rules(NamedTuple):
    """What holds in every region and step of a scenario."""

    form: Form
    suitability: list[Equation]
    attractiveness: Equation | None
    calibrated_years: int
    movers: float
    scatter: float
    values: Values


class Task(NamedTuple):
    model: str  # simulation, edge or population_only
    patch: RegionState
    years: int
    cells: Array  # demanded of each class
    people: float | None  # demanded
    protected: Array
    observed: Array | None  # the land that population_only is given
    seed: tuple[int, ...]


class Outcome(NamedTuple):
    land: Array
    people: Array | None
    utility: Array | None  # [cell with a class, class], for the simulation alone
    allocation: Allocation | None


def advance(task: Task, rules: Rules) -> Outcome:
    patch, form, before = task.patch, rules.form, task.patch.land
    site = list(site_terms(patch, form)) if rules.attractiveness else []
    land, utility, allocation = before.copy(), None, None
    if task.observed is not None:
        land = np.where((before > 0) & (task.observed > 0), task.observed, before)
    elif before.any():
        has_class = before > 0
        held = before[has_class] - 1
        if task.model == "edge":
            utility = _edge_utility(task, rules, has_class, held)
        else:
            utility = rules.values.utility(_suitability(task, rules, site, has_class, held), held)
        is_other = held[:, None] != np.arange(len(form.classes))
        utility[task.protected[has_class, None] & is_other] = -np.inf
        allocation = allocate(utility, task.cells)
        land[has_class] = allocation.classes + 1

    placed = None
    if rules.attractiveness and task.people is not None:
        homes = Homes(patch.people, before == form.residential, land == form.residential)
        attraction = people.attractiveness(rules.attractiveness, site, homes)
        moving = people.moving_within(rules.movers, task.years)
        pace = task.years / rules.calibrated_years
        placed = people.settle(homes, attraction, task.people, moving, pace)
    return Outcome(land, placed, utility if task.model == "simulation" else None, allocation)


def _suitability(
    task: Task, rules: Rules, site: list[tuple[str, Array]], has_class: Array, held: Array
) -> Array:
    """[cell, class], from 0 to 1."""
    patch, form, pressure = task.patch, rules.form, None
    if rules.attractiveness and task.people is not None:
        is_residential = patch.land == form.residential
        homes = Homes(patch.people, is_residential, is_residential)
        yearly = (task.people - homes.people.sum()) / task.years
        pressure = people.pressure(rules.attractiveness, site, homes, yearly)
    terms = land_terms(patch, form, pressure)
    logits = evaluate(rules.suitability, terms, len(has_class))[:, has_class]
    home = form.residential - 1
    may_build = (held != home) & np.isfinite(rules.values.conversion[held, home])
    may_build &= ~task.protected[has_class]
    if rules.scatter and may_build.any():
        on_fringe = patch.own(scatter.fringe(patch.land_around == form.residential))
        group = scatter.groups(patch.inside, on_fringe, patch.halo)[has_class][may_build]
        own = logits[home, may_build]
        # Scenarios share the seed, so that chance is no part of the difference between them.
        bids = scatter.bids(own, group, np.random.default_rng(task.seed))
        logits[home, may_build] += rules.scatter * (bids - own)
    return expit(logits.T, order="C")


def _edge_utility(task: Task, rules: Rules, has_class: Array, held: Array) -> Array:
    """Residential land grows, or shrinks, from its edge. Ties fall at random."""
    patch, form = task.patch, rules.form
    is_residential = np.where(patch.land_around == 0, np.nan, patch.land_around == form.residential)
    metres = patch.distance_to(is_residential, form.reach, signed=True)[has_class]
    conversion = np.where(np.isinf(rules.values.conversion), np.inf, 4)  # more than any distance
    np.fill_diagonal(conversion, 0)
    utility = 1e-4 * np.random.default_rng(task.seed).random((len(held), len(conversion)))
    utility -= conversion[held]
    utility[:, form.residential - 1] -= metres / form.reach
    return utility
