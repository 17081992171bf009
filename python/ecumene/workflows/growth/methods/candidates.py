"""The few cells of a zone that can win, so that only they need ranking.

Cells rank by score, then by nearness to built land, then by a seeded draw. The SQL
ranks them in the same way.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ecumene.geo.grid import Array, Grid, Tile
from ecumene.geo.scan import groups
from ecumene.ml.forest import Forest
from ecumene.workflows.growth.methods.extents import OPEN
from ecumene.workflows.growth.methods.features import Covariate, Scene, features, inner
from ecumene.workflows.growth.methods.transitions import GROUPS, scores

DRAWS = 2**52  # whole numbers that a float8 holds exactly
STRIDE = 2_783_377_641_436_327  # odd, so no two cells draw alike; near DRAWS over the golden ratio


class Quota(NamedTuple):
    demand: int  # the most cells that any scenario converts
    reserve: int  # the cells among which the ensemble chooses


class Scoring(NamedTuple):
    grid: Grid
    forest: Forest | None
    covariates: Sequence[Covariate]
    observed: Sequence[int]
    seed: int


class Task(NamedTuple):
    tile: Tile
    scene: Scene
    zones: Array  # each cell's position in `quotas`, or -1
    quotas: list[Quota]
    lights: Array  # [cell, years ahead]: weights from 0 to 1, with no years if there are no lights


Pools = Mapping[int, Array]  # by position in a task's zones


def tile_pools(task: Task, scoring: Scoring) -> tuple[Pools, dict[int, Pools]]:
    """A tile's best open cells and, by the year before each gap in the maps, those built in it."""
    years, observed = inner(task.scene.first_built).ravel(), scoring.observed
    has_quota = np.array([*(quota.reserve > 0 for quota in task.quotas), False])[task.zones]
    future = _scored(task, scoring, observed[-1], has_quota & (years == OPEN), task.lights)
    gaps = {
        start: _scored(task, scoring, start, (task.zones >= 0) & (years == end), task.lights[:, :0])
        for start, end in itertools.pairwise(observed)
        if end > start + 1
    }
    return {zone: trimmed(pool, task.quotas[zone]) for zone, pool in future.items()}, gaps


def trimmed(pool: Array, quota: Quota) -> Array:
    return pool.take(np.unique(np.concatenate([*roles(pool, quota).values()])))


def roles(pool: Array, quota: Quota) -> dict[str, Array]:
    """The positions of the cells that the forecast can take, edge growth can, or only a member."""
    weighted = (pool["score"][:, None] * pool["lights"].astype(float)).T
    each_year = weighted if len(weighted) else [pool["score"]]
    forecast = np.unique(np.concatenate([leaders(pool, x, quota.demand) for x in each_year]))
    return {
        "forecast": forecast,
        "edge": leaders(pool, -pool["distance"], quota.demand),
        "reserve": np.setdiff1d(leaders(pool, pool["score"], quota.reserve), forecast),
    }


def leaders(pool: Array, score: Array, count: int) -> Array:
    """The positions of the first `count` cells."""
    if not 0 < count < len(pool):
        return np.arange(min(count, len(pool)))
    near = np.flatnonzero(score >= np.partition(score, -count)[-count])
    return near[np.lexsort((pool["draw"][near], pool["distance"][near], -score[near]))[:count]]


def backtest(task: Task, scoring: Scoring, forests: Mapping[str, Forest | None]) -> dict[str, int]:
    """Each forest's hits after the last of `observed`, told how many cells each zone gains."""
    years, cut = inner(task.scene.first_built).ravel(), scoring.observed[-1]
    cells = np.flatnonzero((task.zones >= 0) & ((years == OPEN) | (years > cut)))
    rows = features(task.scene, scoring.covariates, cut, scoring.observed[0], cells)
    hits = {}
    for name, forest in forests.items():
        pools = _pools(task, scoring._replace(forest=forest), rows, cells, task.lights).values()
        outcomes = ((pool, years[pool["cell"]] > cut) for pool in pools)
        hits[name] = sum(int(new[leaders(x, x["score"], new.sum())].sum()) for x, new in outcomes)
    return hits


def _scored(task: Task, scoring: Scoring, year: int, chosen: Array, lights: Array) -> Pools:
    if not len(cells := np.flatnonzero(chosen)):
        return {}
    rows = features(task.scene, scoring.covariates, year, scoring.observed[0], cells)
    return _pools(task, scoring, rows, cells, lights)


def _pools(task: Task, scoring: Scoring, rows: Array, cells: Array, lights: Array) -> Pools:
    fields = [("tile_x", "i4"), ("tile_y", "i4"), ("cell", "i4"), ("score", "f4")]
    fields += [("distance", "f4"), ("draw", "f8"), ("groups", f"({GROUPS},)f2")]
    pool = np.empty(len(cells), [*fields, ("lights", "f4", lights.shape[1:])])
    by_group, window = scores(scoring.forest, rows), scoring.grid.window(task.tile)
    row, col = np.divmod(cells, window.width)
    place = ((window.row + row) * scoring.grid.width + window.col + col).astype(np.uint64)
    pool["tile_x"], pool["tile_y"], pool["cell"] = *task.tile, cells
    pool["score"], pool["groups"], pool["distance"] = by_group.mean(axis=1), by_group, rows[:, 0]
    pool["draw"], pool["lights"] = (place + scoring.seed) * STRIDE % DRAWS, lights[cells]
    members = groups(task.zones[cells])
    return {zone: pool.take(at) for zone, at in members}  # indexing copies field by field
