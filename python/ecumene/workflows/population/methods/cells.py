"""The work on one tile: summing or sampling covariates, scoring, and the spread of trees."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ecumene.geo.focal import disc_mean
from ecumene.geo.grid import Array
from ecumene.ml.forest import Forest
from ecumene.workflows.population.methods.ensemble import Ensemble
from ecumene.workflows.population.methods.model_card import Feature


class Surroundings(NamedTuple):
    """The covariates of a tile, with a border of `halo` cells."""

    covariates: dict[str, Array]
    sides: Array
    halo: int

    def rows(self, features: list[Feature], cells: Array) -> Array:
        """The features of the numbered cells, as [cell, feature]."""
        rows = np.empty((len(cells), len(features)), np.float32)
        inner = slice(self.halo, self.halo + len(self.sides))
        for column, (covariate, category, radius) in enumerate(features):
            values = self.covariates[covariate]
            if category is not None:
                values = np.where(np.isnan(values), values, values == category)
            if radius:
                rows[:, column] = disc_mean(values, self.sides, radius, self.halo).take(cells)
            else:
                rows[:, column] = values[inner, inner].take(cells)
        return rows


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


def zone_sums(
    task: tuple[Surroundings, Array, Array], features: list[Feature], sampled: int
) -> list[ZoneSums]:
    around, weights, zone = task
    cells = _numbers(zone >= 0)
    cells = cells[np.argsort(zone.take(cells), kind="stable")]
    zones, starts = np.unique(zone.take(cells), return_index=True)
    rows = around.rows(features, cells)
    known = ~np.isnan(rows)
    values = np.where(known, rows, 0)
    by = np.stack([np.ones(len(cells)), np.nan_to_num(weights.take(cells))])
    places = np.column_stack(np.divmod(cells, len(zone))[::-1])

    steps, parts = (np.arange(sampled) + 0.5) / sampled, []
    for number, part in zip(zones, map(slice, starts, [*starts[1:], None]), strict=True):
        so_far = np.cumsum(by[1, part])
        weight = so_far[-1]
        totals, counts = ((by[:, part] @ x[part]).ravel() for x in (values, known))
        place = by[1, part] @ places[part] / (weight or 1)
        sample = rows[part][np.searchsorted(so_far, steps * weight)]
        parts.append(ZoneSums(number, weight, place, totals, counts, sample))
    return parts


def sampled_cells(
    task: tuple[Surroundings, Array, Array, Array],
    features: list[Feature],
    candidates: list[Feature],
    sampled: int,
) -> tuple[Array, Array, Array]:
    """Some cells of each zone in a tile: their numbers, the land that each stands for, and rows.

    Cells are drawn by land, by `weight`, and by each candidate for a weight, so that a village
    is seen however little of its zone it covers.
    """
    around, land, weight, zone = task
    cells = _numbers((zone >= 0) & (land > 0))
    cells = cells[np.argsort(zone.take(cells), kind="stable")]
    owner = np.cumsum(np.diff(zone.take(cells), prepend=-1) > 0) - 1
    areas = land.take(cells).astype(float)

    def shares(amounts: Array) -> Array:
        totals = np.bincount(owner, amounts)
        return amounts / np.where(totals, totals, 1)[owner]

    densities = around.rows(candidates, cells).T if candidates else [weight.take(cells)]
    by_weight = np.mean([shares(np.fmax(x, 0) * areas) for x in densities], axis=0)
    chances = shares(shares(areas) + 2 * by_weight)
    steps = (np.arange(sampled * (owner.max(initial=-1) + 1)) + 0.5) / sampled
    drawn, times = np.unique(np.searchsorted(np.cumsum(chances), steps), return_counts=True)
    stands_for = areas[drawn] * times / (sampled * chances[drawn])
    return cells[drawn], stands_for, around.rows(features, cells[drawn])


def densities(
    task: tuple[Surroundings, Array, Array], model: Ensemble, features: list[Feature]
) -> Array:
    """An `auto` model's people per m² in the wanted cells, and 0 in the others."""
    around, wanted, weight = task
    result, cells = np.zeros(wanted.shape, np.float32), _numbers(wanted)
    if len(cells):
        logs = model.log_density(around.rows(features, cells), weight.take(cells))
        result.put(cells, np.exp(logs))
    return result


def multipliers(
    task: tuple[Surroundings, Array], forest: Forest, features: list[Feature], strength: float
) -> Array:
    """exp(strength × prediction) in the wanted cells, scaled so that a typical zone gets 1."""
    around, wanted = task
    result, cells = np.ones(wanted.shape, np.float32), _numbers(wanted)
    if len(cells) and strength:
        typical = forest.values[0, forest.roots].mean()
        result.put(
            cells, np.exp(strength * (forest.predict(around.rows(features, cells)) - typical))
        )
    return result


def tree_sums(
    task: tuple[Surroundings, Array, sparse.csr_array],
    forest: Forest,
    features: list[Feature],
    strength: float,
) -> Array:
    """The people in pieces of a tile, as [piece, 1 + tree]: on the map, then by each tree alone.

    A tree's map is the finished map times the tree's departure from the mean of the trees.
    `shares` is [piece, cell].
    """
    around, people, shares = task
    cells = _numbers(people > 0)
    held = shares[:, cells] * people.take(cells)
    each = forest.predict_trees(around.rows(features, cells)).astype(np.float32)
    departures = np.exp(strength * (each - each.mean(axis=0)))
    return np.column_stack([held.sum(axis=1), held @ departures.T])


def _numbers(chosen: Array) -> Array:
    """The numbers of a tile's chosen cells, in an order that keeps neighbours together."""
    order = _z_order(len(chosen))
    return order[chosen.take(order)]


@cache
def _z_order(size: int) -> Array:
    row, col = np.divmod(np.arange(size * size), size)
    return np.argsort(sum((row >> n & 1) << 2 * n + 1 | (col >> n & 1) << 2 * n for n in range(8)))
