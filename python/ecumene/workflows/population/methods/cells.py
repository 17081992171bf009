"""The work on one tile: summing or sampling covariates, scoring, and the spread of trees."""

import itertools
import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit

from ecumene.geo.focal import disc_mean
from ecumene.geo.grid import Array
from ecumene.geo.scan import groups
from ecumene.ml.distinct import distinct_rows
from ecumene.ml.forest import Forest
from ecumene.workflows.population.methods.model_card import Feature


class Surroundings(NamedTuple):
    """The covariates of a tile, with a border of `halo` cells."""

    covariates: dict[str, Array]
    sides: Array
    halo: int

    def rows(self, features: list[Feature], cells: Array, *others: Array) -> Array:
        """The features of the numbered cells, and then any other planes, as [cell, column]."""
        rows = np.empty((len(cells), len(features) + len(others)), np.float32)
        for column, plane in enumerate(itertools.chain(map(self.plane, features), others)):
            rows[:, column] = plane.take(cells)
        return rows

    def plane(self, feature: Feature) -> Array:
        """One feature of all the tile's cells."""
        covariate, category, radius, taper = feature
        values, inner = self.covariates[covariate], slice(self.halo, self.halo + len(self.sides))
        if category is not None:
            values = np.where(np.isnan(values), values, values == category)
        if radius and taper:
            border = min(math.ceil(taper / self.sides[:, :2].min()), self.halo)
            sides = np.pad(self.sides, [(border, border), (0, 0)], "edge")
            wider = disc_mean(values, sides, radius, self.halo - border)
            return disc_mean(wider, self.sides, taper, border)
        if radius := radius or taper:
            return disc_mean(values, self.sides, radius, self.halo)
        return np.ascontiguousarray(values[inner, inner], np.float32)


class ZoneSums(NamedTuple):
    """The part of a zone that lies in a tile.

    `totals` and `known` list every feature summed over all cells, then every feature summed by
    weight. Their ratios are means.
    """

    zone: int
    weight: float
    place: Array  # the column and row of the centre of weight, in the tile
    totals: Array
    known: Array  # leaves out the cells without a value
    sample: Array  # [cell, feature]: cells that each stand for an equal part of the weight


class WeighedTile(NamedTuple):
    around: Surroundings
    weights: Array
    zone: Array  # each cell's, from 0, or -1


def zone_sums(task: WeighedTile, features: list[Feature], sampled: int) -> list[ZoneSums]:
    """The sums of each zone in a tile, with `sampled` of its cells."""
    around, weights, zone = task
    weights, planes = np.nan_to_num(weights), [around.plane(feature) for feature in features]
    sums = np.stack([_by_zone(plane, weights, zone, zone.max() + 1) for plane in planes], axis=-1)
    cells = _numbers((zone >= 0) & (weights > 0))
    weighed = {number: cells[at] for number, at in groups(zone.take(cells))}

    steps, parts = (np.arange(sampled) + 0.5) / sampled, []
    for number, (totals, known) in enumerate(sums):
        weight, place, sample = 0.0, np.zeros(2), np.zeros((0, len(planes)), np.float32)
        if (own := weighed.get(number)) is not None:
            by = weights.take(own).astype(float)
            weight = (so_far := np.cumsum(by))[-1]
            place = np.array([(by * x).sum() for x in np.divmod(own, len(zone))[::-1]]) / weight
            drawn = own[np.searchsorted(so_far, steps * weight)]
            sample = np.column_stack([plane.take(drawn) for plane in planes])
        parts.append(ZoneSums(number, weight, place, totals.ravel(), known.ravel(), sample))
    return parts


@njit(nogil=True, cache=True)
def _by_zone(values: Array, weights: Array, zone: Array, zones: int) -> Array:
    """Sums as [zone, of values or of cells that have one, plain or by weight]."""
    sums = np.zeros((zones, 2, 2))
    for row in range(len(zone)):
        for col in range(len(zone)):
            at, value, weight = zone[row, col], np.float64(values[row, col]), weights[row, col]
            if at >= 0 and not np.isnan(value):
                sums[at, 0, 0] += value
                sums[at, 0, 1] += value * weight
                sums[at, 1, 0] += 1
                sums[at, 1, 1] += weight
    return sums


class LandTile(NamedTuple):
    around: Surroundings
    land: Array  # the m² of each cell that people may live on
    weight: Array  # per m², over the study's mean
    zone: Array  # each cell's, from 0, or -1


def sampled_cells(
    task: LandTile,
    features: list[Feature],
    candidates: list[Feature],
    sampled: int,
) -> tuple[Array, Array, Array]:
    """Some cells of each zone in a tile: their numbers, the land that each stands for, and rows.

    Cells are drawn by land, by `weight`, and by each candidate for a weight, so that a village
    is seen however little of its zone it covers.
    """
    around, land, weight, zone = task
    planes = [around.plane(x) for x in candidates] or [weight]
    amounts = np.array([np.ones_like(land), *(np.fmax(x, 0) for x in planes)], float)
    amounts = np.multiply(amounts, land, out=amounts).reshape(len(amounts), -1)
    drawn, stands_for = _drawn(_numbers((zone >= 0) & (land > 0)), zone.ravel(), amounts, sampled)
    return drawn, stands_for, around.rows(features, drawn)


@njit(nogil=True, cache=True)
def _drawn(cells: Array, zone: Array, amounts: Array, sampled: int) -> tuple[Array, Array]:
    """A systematic sample of each zone. `amounts` is [land and then each weight, cell]."""
    kinds, zones = len(amounts), np.max(zone) + 1
    totals = np.zeros((zones, kinds))
    for cell in cells:
        for kind in range(kinds):
            totals[zone[cell], kind] += amounts[kind, cell]
    says = (totals > 0) * (2 / (kinds - 1))  # the weights together count twice as much as the land
    says[:, 0] = 1
    rates = sampled * says / says.sum(axis=1).reshape(-1, 1) / np.where(totals > 0, totals, 1)
    reached, count = np.full(zones, 0.5), 0
    drawn, stands_for = np.empty_like(cells), np.empty(len(cells))
    for cell in cells:
        expected = 0.0
        for kind in range(kinds):
            expected += rates[zone[cell], kind] * amounts[kind, cell]
        before = reached[zone[cell]]
        reached[zone[cell]] += expected
        times = int(before + expected) - int(before)
        if times:
            drawn[count], stands_for[count] = cell, amounts[0, cell] * times / expected
            count += 1
    return drawn[:count].copy(), stands_for[:count].copy()


def densities(
    around: Surroundings,
    wanted: Array,
    weight: Array,
    density: Callable[[Array, Array], Array],
    features: list[Feature],
) -> Array:
    """A `density` of the wanted cells' features and weights, as [row, column], and elsewhere 0.

    Most of a country is empty land or lone houses, so cells that are alike are worked out once.
    """
    result, cells = np.zeros(wanted.shape, np.float32), _numbers(wanted)
    if len(cells):
        rows, copies = distinct_rows(around.rows(features, cells, weight))
        result.put(cells, density(rows[:, :-1], rows[:, -1]).take(copies))
    return result


def multipliers(
    around: Surroundings, wanted: Array, forest: Forest, features: list[Feature], strength: float
) -> Array:
    """exp(strength × prediction) in the wanted cells, scaled so that a typical zone gets 1."""
    result, cells = np.ones(wanted.shape, np.float32), _numbers(wanted)
    if len(cells) and strength:
        typical = forest.values[0, forest.roots].mean()
        result.put(
            cells, np.exp(strength * (forest.predict(around.rows(features, cells)) - typical))
        )
    return result


def _numbers(chosen: Array) -> Array:
    """The numbers of a tile's chosen cells, in an order that keeps neighbours together."""
    order = _z_order(len(chosen))
    return order[chosen.take(order)]


@cache
def _z_order(size: int) -> Array:
    row, col = np.divmod(np.arange(size * size), size)
    return np.argsort(sum((row >> n & 1) << 2 * n + 1 | (col >> n & 1) << 2 * n for n in range(8)))
