"""Score the open cells tile by tile, and keep for each zone only those that can win."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array, Tile
from ecumene.geo.scan import groups
from ecumene.ml.forest import Forest
from ecumene.workflows.growth.methods.candidates import (
    BASELINES,
    PoolTask,
    Quota,
    Scoring,
    rates,
    roles,
    tile_pools,
    trimmed,
)
from ecumene.workflows.growth.steps.context import Context

# Probabilities go to some times the demand, since likely cells may also be passed over.
QUOTAS = """
select zone_id, max(converted), max(greatest(12 * converted, least(2 * highest, 100)))
from (
    select zone_id, sum(converted) as converted, max(cells_upper - start_cells) as highest
    from {} group by zone_id, scenario
) as scenarios
group by zone_id
"""


def candidates(
    session: Session, tiles: str, extents: str, cells: str, demand: str, fit: str
) -> Rows:
    context = Context(session, tiles, extents)
    quotas = {x: Quota(int(a or 0), int(b)) for x, a, b in session.rows(QUOTAS.format(demand))}
    zones: dict[Tile, list[str]] = {}
    query = f"select tile_x, tile_y, zone_id from {cells} where year is null order by 2, 1, 3"
    for x, y, zone in session.rows(query):
        zones.setdefault(Tile(x, y), []).append(zone)
    last_tile = {zone: tile for tile, ids in zones.items() for zone in ids}

    payload = session.payload(fit)
    model = Forest.from_bytes(payload) if payload else None
    scoring = Scoring(context.grid, model, context.features, context.seed)
    results = run_tasks(tile_pools, _tasks(context, [*zones], quotas), scoring)
    held: dict[str, Array] = {}
    all_rates: dict[str, float] = defaultdict(float)
    for (tile, ids), (future, sums, gaps) in tracked(
        zip(zones.items(), results, strict=True), "Tiles scored for growth", len(zones)
    ):
        for origin, pools in gaps.items():
            for number, pool in pools.items():
                yield from _rows("interpolated", origin, ids[number], pool)
        for number, pool in future.items():
            zone = ids[number]
            all_rates[zone] += sums[number]
            held[zone] = np.concatenate([held[zone], pool]) if zone in held else pool
            if len(held[zone]) > 2 * quotas[zone].reserve:
                held[zone] = trimmed(held[zone], quotas[zone])
        for zone in ids:
            if last_tile[zone] == tile and zone in held:
                pool = held.pop(zone)
                for role, chosen in roles(pool, quotas[zone]).items():
                    yield from _rows(
                        role, context.last, zone, pool[np.sort(chosen)], all_rates[zone]
                    )


def _tasks(context: Context, tiles: list[Tile], quotas: dict[str, Quota]) -> Iterator[PoolTask]:
    before_gaps = [a for a, b in itertools.pairwise(context.observed) if b > a + 1]
    scenes = context.scenes(tiles, [*before_gaps, context.last])
    for tile, scene, lights in zip(tiles, scenes, _light_weights(context, tiles), strict=True):
        ids, zones = context.zones(tile)
        yield PoolTask(tile, scene, zones, [quotas[zone] for zone in ids], lights)


def _light_weights(context: Context, tiles: list[Tile]) -> Iterator[Array]:
    """Each tile's yearly change in lights as [cell, year], scaled from 0 to 1 within each zone."""
    if not (name := context.settings.lights):
        yield from itertools.repeat(np.ones((context.grid.tile_size**2, 0)), len(tiles))
        return
    readers = [context.reader(context.layer(name, x)) for x in [context.last, *context.ahead]]

    def changes(tile: Tile) -> tuple[Array, list[tuple[str, Array]]]:
        ids, zones = context.zones(tile)
        change = np.diff(np.column_stack([reader.tile(tile).ravel() for reader in readers]))
        return np.nan_to_num(change), [(ids[zone], at) for zone, at in groups(zones) if zone >= 0]

    lowest: dict[str, Array] = {}
    highest: dict[str, Array] = {}
    for change, members in map(changes, tiles):
        for zone, at in members:
            lowest[zone] = np.minimum(lowest.get(zone, np.inf), change[at].min(axis=0))
            highest[zone] = np.maximum(highest.get(zone, -np.inf), change[at].max(axis=0))
    for change, members in map(changes, tiles):
        for zone, at in members:
            span = highest[zone] - lowest[zone]
            scaled = (change[at] - lowest[zone]) / np.where(span > 0, span, 1)
            change[at] = np.where(span > 0, scaled, 1)
        yield change


def _rows(role: str, origin: int, zone: str, pool: Array, all_rates: float | None = None) -> Rows:
    for _, at in groups(pool["tile_y"].astype(int) << 32 | pool["tile_x"]):
        part = pool.take(at)
        place = role, origin, zone, part["tile_x"][0], part["tile_y"][0], part["cell"]
        is_lit = part["lights"].size > 0
        yield (
            *place,
            None if role == "reserve" else part[role if role in BASELINES else "score"],
            None if role == "reserve" else part["distance"],
            None if role == "reserve" else part["draw"],
            part["lights"].T.ravel() if is_lit and role == "forecast" else None,
            rates(part).astype("<f4").tobytes() if role in ("forecast", "reserve") else None,
            all_rates,
        )
