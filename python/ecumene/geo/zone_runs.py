"""Zone runs: the one meeting of zones and a grid. SQL then needs no geometry for zonal work.

Cells are numbered from 0, row by row within their tile.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from ecumene.common.executor import run_tasks
from ecumene.geo import scan
from ecumene.geo.grid import Array, Grid, Tile
from ecumene.geo.scan import Spans
from ecumene.geo.shapes import repaired

Row = tuple[Any, ...]
Level = tuple[Array, Array]  # ids, and shapes in cell coordinates

WHOLE = 1 - 1e-6  # the share from which a cell counts as all land
OVERLAP = 1e-3  # a cell covered by more than this too much may lie in an overlap


class Band(NamedTuple):
    """The index of one row of tiles, as rows of the tables of the same names."""

    zone_runs: list[Row]
    zone_cover: list[Row]
    land: list[Row]
    overlap: list[tuple[str, str, float]]  # level, zone, and cells of it that another zone has too
    ashore: list[tuple[str, str, float]]  # level, zone, and cells of it within the source zones


def index_zones(
    levels: dict[str, Level],
    grid: Grid,
    source: str | None = None,
    overlapping: Collection[str] = (),
    clipped: Collection[str] = (),
) -> Iterator[Band]:
    """Index levels on a grid. People live only in the part of a cell that `source` covers.

    A cell belongs to no one zone of an `overlapping` level, so that has a cover and no runs.
    The zones of a `clipped` level lie within the source zones.
    """
    members = {name: scan.by_band(shapes, grid) for name, (_, shapes) in levels.items()}
    tasks = (
        (
            y,
            {
                name: (ids[members[name][y]], shapes[members[name][y]])
                for name, (ids, shapes) in levels.items()
                if y in members[name]
            },
        )
        for y in sorted(set().union(*members.values()))
    )
    return run_tasks(_index_band, tasks, grid, source, overlapping, {*clipped, source})


def _index_band(
    task: tuple[int, dict[str, Level]],
    grid: Grid,
    source: str | None,
    overlapping: Collection[str],
    clipped: Collection[str | None],
) -> Band:
    y, levels = task
    window, count = scan.band(grid, y), grid.tile_size**2
    band = Band([], [], [], [], [])
    coasts: dict[int, _Coast | None] = {}  # for each tile that the source zones touch
    for level in sorted(levels, key=lambda name: name != source):
        ids, shapes = levels[level]
        centres = None if level in overlapping else scan.centred(shapes, window).by_tile(grid)
        for x, cover in scan.covered(shapes, window).by_tile(grid).items():
            tile = Tile(x, y)
            total = cover.total(count) if level == source or centres is not None else np.zeros(0)
            coast = coasts.get(x)
            if level == source:
                if (total < WHOLE).any():
                    coast = _Coast(shapes[np.unique(cover.owner)], total, grid, tile)
                coasts[x] = coast
                band.land.append((*tile, coast and shapely.to_wkb(coast.land)))
            if centres is not None:
                if total.max() > 1 + OVERLAP:
                    band.overlap.extend((level, ids[at], n) for at, n in _overlap(cover, total))
                runs = centres.get(x, cover.take(slice(0)))
                band.zone_runs.extend((level, *tile, *row) for row in _run_rows(runs, ids, count))
            whole, edges = cover.take(cover.share == 1), cover.take(cover.share < 1).cells()
            people, ashore = None, np.append(whole.length, edges.share)
            if coast:
                people = coast.people_shares(edges, None if level in clipped else shapes)
                ashore = coast.ashore(whole, edges, people)
            rows = _cover_rows(whole, edges, people, ids)
            band.zone_cover.extend((level, *tile, *row) for row in rows)
            if x in coasts:
                shared = np.bincount(np.append(whole.owner, edges.owner), ashore)
                band.ashore.extend((level, ids[at], shared[at]) for at in np.flatnonzero(shared))
    return band


def _run_rows(runs: Spans, ids: Array, count: int) -> Iterator[Row]:
    """Each zone's runs, then under no id those of the cells outside every zone."""
    for at, members in scan.groups(runs.owner):
        yield ids[at], runs.start[members], runs.length[members]
    starts, ends = np.append(0, runs.start + runs.length), np.append(runs.start, count)
    if (gaps := ends > starts).any():
        yield None, starts[gaps], (ends - starts)[gaps]


def _cover_rows(whole: Spans, edges: Spans, people: Array | None, ids: Array) -> Iterator[Row]:
    """Each zone's runs of whole cells, and its edge cells with their shares of area and people."""
    owners = np.flatnonzero(np.bincount(np.append(whole.owner, edges.owner)))
    spans = (map(slice, *np.searchsorted(x.owner, [owners, owners + 1])) for x in (whole, edges))
    for at, runs, cells in zip(owners, *spans, strict=True):
        yield (
            ids[at],
            whole.start[runs],
            whole.length[runs],
            edges.start[cells],
            edges.share[cells],
            None if people is None else people[cells],
        )


def _overlap(cover: Spans, total: Array) -> Iterator[tuple[int, float]]:
    excess = np.append(0, np.cumsum(np.clip(total - 1, 0, 1)))
    shared = np.bincount(cover.owner, excess[cover.start + cover.length] - excess[cover.start])
    return ((int(at), float(shared[at])) for at in np.flatnonzero(shared > scan.DUST))


class _Coast:
    """A tile that the source zones cover only in part."""

    def __init__(self, sources: Array, share: Array, grid: Grid, tile: Tile) -> None:
        self.window, self.share = grid.window(tile), share
        box = shapely.box(*self.window.bounds)
        self.land = shapely.union_all(polygons_of(shapely.intersection(sources, box)))

    def people_shares(self, edges: Spans, shapes: Array | None) -> Array:
        """Each edge cell's share of people: the zone's land in it, over all the land in it.

        The zones' `shapes` are needed only if they may reach beyond the land.
        """
        at = np.flatnonzero(self.share[edges.start] < WHOLE)
        coastal, people = edges.take(at), edges.share.copy()
        land = coastal.share if shapes is None else self._land_in(coastal, shapes)
        people[at] = np.minimum(land / np.maximum(self.share[coastal.start], scan.DUST), 1)
        return people

    def ashore(self, whole: Spans, edges: Spans, people: Array) -> Array:
        """How much of each run and of each edge cell lies on the land, in cells."""
        land = np.minimum(self.share, 1)
        before = np.append(0, np.cumsum(land))
        in_runs = before[whole.start + whole.length] - before[whole.start]
        return np.append(in_runs, people * land[edges.start])

    def _land_in(self, coastal: Spans, shapes: Array) -> Array:
        owners, owner = np.unique(coastal.owner, return_inverse=True)
        cells, count = coastal.start, len(self.share)
        ashore = scan.covered(
            polygons_of(shapely.intersection(shapes[owners], self.land)), self.window
        )
        # Both are in order of zone and cell; a first span of no cells gives every search a find.
        keys = np.append(-1, ashore.owner * count + ashore.start)
        span = np.searchsorted(keys, owner * count + cells, side="right") - 1
        within = owner * count + cells < keys[span] + np.append(0, ashore.length)[span]
        return np.append(0, ashore.share)[span] * within


def polygons_of(shapes: Array) -> Array:
    """The results of an overlay as valid polygons, with None where one has no area."""
    return scan.of_dimension(repaired(shapes)[0], 2)
