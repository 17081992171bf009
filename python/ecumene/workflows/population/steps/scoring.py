"""The steps that apply a model: its weights, and each tree's people in the other zones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ecumene.common.executor import map_tiles
from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array, Tile
from ecumene.workflows.population.methods import cells
from ecumene.workflows.population.steps.inputs import Inputs

Piece = tuple[str, str | None, str]  # a level and its zone, and the source zone that it overlaps

SPREAD_TREES = 50


def weights(session: Session, tiles: str, fits: str, priors: str) -> Rows:
    for inputs in Inputs.of_each_job(session, tiles):
        yield from _weight_rows(inputs, fits, priors)


def spread(session: Session, tiles: str, fits: str, maps: str) -> Rows:
    for inputs in Inputs.of_each_job(session, tiles):
        yield from _spread_rows(inputs, fits, maps)


def _weight_rows(inputs: Inputs, fits: str, priors: str) -> Rows:
    """Multiply the plain weight by exp(strength × prediction), in the cells that can get people."""
    session, job = inputs.session, inputs.job
    forest, recipe = inputs.fitted(fits)
    weighed = _zones_with_weight(inputs, priors)

    def tasks() -> Iterator[Any]:
        for tile, kept, unmasked in inputs.weights(priors):
            ids, zone = session.zone_cells(inputs.level, tile)
            wanted = np.zeros(zone.shape, bool) if kept is None else (kept > 0) & (zone >= 0)
            if unmasked is not None:
                falls_back = np.array([zone_id not in weighed for zone_id in ids] + [False])
                wanted |= (unmasked > 0) & falls_back[zone]
            yield (tile, kept, unmasked), (inputs.around(tile, recipe.features), wanted)

    scored = map_tiles(cells.multipliers, tasks(), forest, recipe.features, recipe.strength)
    for (tile, *plain), multipliers in tracked(scored, f"Scoring {job.step}"):
        learned = (None if x is None else session.raster(tile, x * multipliers) for x in plain)
        yield job.method, job.year, inputs.level, *tile, *learned


def _zones_with_weight(inputs: Inputs, priors: str) -> set[str]:
    """Among the tiles of a method with `mask` or `exclude`; no others have a fallback to score."""
    query = (
        f"select distinct zone_id from {priors}, zone_sums(rast, 'study', level, tile_x, tile_y) "
        "where (method, year) = (%s, %s) and unmasked is not null and total > 0"
    )
    return {zone for (zone,) in inputs.session.rows(query, inputs.job.method, inputs.job.year)}


def _spread_rows(inputs: Inputs, fits: str, maps: str) -> Rows:
    session, job = inputs.session, inputs.job
    if len(session.study.zones) == 1:
        return  # the source zones' counts are given
    forest, recipe = inputs.fitted(fits)

    def tasks() -> Iterator[Any]:
        for tile, people in session.tiles(maps, method=job.method, year=job.year):
            pieces, shares = _pieces(session, inputs.level, tile)
            yield pieces, (inputs.around(tile, recipe.features), people, shares)

    trees = forest.subset(slice(SPREAD_TREES))
    summed = map_tiles(cells.tree_sums, tasks(), trees, recipe.features, recipe.strength)
    for pieces, sums in tracked(summed, f"Intervals of {job.step}"):
        for piece, people in zip(pieces, sums, strict=True):
            if people[0] > 0:
                yield job.method, job.year, *piece, people[0], people[1:]


def _pieces(session: Session, source: str, tile: Tile) -> tuple[list[Piece], sparse.csr_array]:
    """Each source zone in a tile, and its overlap with each other zone, as shares of cells."""
    ids, owner = session.zone_cells(source, tile)
    ids.append("")  # for cells outside the source zones, which hold a point's people at most
    owner = owner.ravel() % len(ids)
    targets: list[tuple[str, str | None]] = [(source, None)]
    numbers: list[Array] = [np.arange(len(owner))]
    shares = [np.ones(len(owner))]
    for level, zone_id, starts, lengths, edge_cells, edge_shares in session.rows(
        "select level, zone_id, starts, lengths, edge_cells, coalesce(people_shares, area_shares) "
        "from zone_cover where (grid_id, tile_x, tile_y) = ('study', %s, %s) and level <> %s "
        "order by level, zone_id",
        *tile,
        source,
    ):
        whole = [np.arange(start, start + n) for start, n in zip(starts, lengths, strict=True)]
        targets.append((level, zone_id))
        numbers.append(np.concatenate([*whole, np.array(edge_cells, int)]))
        shares.append(np.append(np.ones(sum(lengths)), edge_shares))
    cell = np.concatenate(numbers)
    target = np.repeat(np.arange(len(targets)), list(map(len, numbers)))
    pairs, piece = np.unique(target * len(ids) + owner[cell], return_inverse=True)
    pieces = [(*targets[pair // len(ids)], ids[pair % len(ids)]) for pair in pairs]
    return pieces, sparse.csr_array(
        (np.concatenate(shares), (piece, cell)), (len(pairs), len(owner))
    )
