"""The rows of the models that go through every cell: sums, histograms and window gaps."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.db.session import Rows
from ecumene.geo.grid import Array, Grid, Window
from ecumene.geo.metres import cell_sides, halo_for
from ecumene.geo.window_gaps import Zoning, window_gaps
from ecumene.study.workflows.compare import REFERENCE
from ecumene.workflows.compare.methods import tallies
from ecumene.workflows.compare.methods.privacy import FEWEST_POINTS, pooled
from ecumene.workflows.compare.methods.tallies import Bins
from ecumene.workflows.compare.steps.views import Comparison, Piece, View

PAIRINGS = ("density", "people")
# The reference's histogram with points for people, and the densities of ten or more. A bin's cells
# rest on the points around them: ten if one has so many, or else a share of each one's disc.
HOMES, AROUND = "homes", "around"


def sums(comparison: Comparison) -> Rows:
    """Each piece's sums by zone. Under no zone come those of its other cells that count."""
    for view in comparison.views() if comparison.settings.reference else ():
        zoning = zonings(comparison, view).get("zones", _no_zones)
        tasks = (_ZonedPiece(view.read(window), *zoning(window)) for window in view.windows("Sums"))
        for found in run_tasks(_sums, tasks):
            yield from ((view.map, at, *row) for at in view.resolutions for row in found)


def gaps(comparison: Comparison) -> Rows:
    sizes = sorted(set(comparison.settings.windows))
    for view in comparison.views() if comparison.settings.reference else ():
        assert view.reference
        pairs = {view.map: (view.estimate, view.reference)}
        for gap in window_gaps(pairs, sizes, zonings(comparison, view)):
            for resolution in view.resolutions:
                yield view.map, resolution, gap.area, gap.size, gap.gap, gap.observed


def histograms(comparison: Comparison) -> Rows:
    """Each map's densities alone, in fine bins, and its pairs with the reference in coarse ones."""
    coarse = Bins.of(comparison.settings.thresholds)
    fine = Bins.of([], tallies.SPLITS)
    # The reference's own histogram comes with that of the first map on its grid.
    reference = comparison.entries.get(REFERENCE) if comparison.settings.reference else None
    host = reference and next(
        name for name, entry in comparison.entries.items() if entry.grid_id == reference.grid_id
    )
    for view in comparison.views():
        halo = halo_for(view.grid, tallies.DISC_RADIUS)
        tasks = ((window, view.read(window.grown(halo))) for window in view.windows("Densities"))
        shared = (view.grid, halo, fine, coarse if view.reference else None, view.map == host)
        totals: dict[str, Array] = {}
        for found in run_tasks(_histograms, tasks, *shared):
            for key, values in found.items():
                totals[key] = _added(totals[key], values, key) if key in totals else values
        homes, around = totals.pop(HOMES, None), totals.pop(AROUND, None)
        if homes is not None and around is not None:
            for table in totals[REFERENCE], homes:
                table[:, :3] = pooled(table[:, :3], around[:, 2], fine.stretches)
            homes[:, 3] = homes[:, 3].max()  # which may have left its bin
        for resolution in view.resolutions:
            for key, values in totals.items():
                own = homes if key == REFERENCE else None
                yield from _bin_rows(view.map, resolution, key, values, own, fine, coarse)


def zonings(comparison: Comparison, view: View) -> dict[str, Zoning]:
    found: dict[str, Zoning] = {"everywhere": partial(_everywhere, view)}
    if level := comparison.settings.by:
        zones = comparison.session.zoning(level, view.zoned.grid_id, touched=True)
        found["zones"] = partial(_zones_that_count, view, zones)
    return found


def _zones_that_count(view: View, zones: Zoning, window: Window) -> tuple[Sequence[Any], Array]:
    ids, cells = zones(window)
    return ids, np.where(_everywhere(view, window)[1] < 0, -1, cells)


def _everywhere(view: View, window: Window) -> tuple[list[None], Array]:
    assert view.reference
    return [None], view.region(window, view.reference.read(window)).astype(np.int32) - 1


def _no_zones(window: Window) -> tuple[list[str], Array]:
    return [], np.full((window.height, window.width), -1, np.int32)


class _ZonedPiece(NamedTuple):
    piece: Piece
    ids: Sequence[Any]
    zones: Array  # each cell's position in `ids`, or -1


def _sums(task: _ZonedPiece) -> list[tuple[Any, ...]]:
    piece, ids, zones = task
    found = tallies.zone_sums(piece.estimate, piece.reference, piece.counted, zones, len(ids))
    return [(zone, *row) for zone, row in zip([*ids, None], found.tolist(), strict=True) if row[0]]


def _histograms(
    task: tuple[Window, Piece], grid: Grid, halo: int, fine: Bins, coarse: Bins | None, hosts: bool
) -> dict[str, Array]:
    window, piece = task
    inner, sides = window.grown(halo).overlap(window), cell_sides(grid, window)
    land, areas = piece.land[inner], grid.cell_areas(window) / 1e6

    def on_land(cells: Array) -> tuple[Array, Array]:
        return tallies.density(cells, piece.land, sides, areas, halo)[land], cells[inner][land]

    def alone(name: str, density: Array, people: Array) -> dict[str, Array]:
        """By the density around each cell, and by the cell's own."""
        return {
            key: tallies.histogram(fine.holding(x), x, people, areas[land], len(fine.edges))
            for key, x in ((name, density), (f"{name} cells", np.fmax(people, 0) / areas[land]))
        }

    density, people = on_land(piece.estimate)
    found = alone("map", density, people)
    if coarse:
        true_density, true_people = on_land(piece.reference)
        points = around = None
        if piece.points is not None:
            in_disc = tallies.density(piece.points, np.ones_like(piece.land), sides, areas, halo)
            is_crowded = (in_disc * np.fmax(areas, 1) >= FEWEST_POINTS)[land]
            points = np.nan_to_num(piece.points[inner][land])
            around = np.where(is_crowded, FEWEST_POINTS, (in_disc * areas)[land])
        found["density"] = tallies.joint_histogram(density, true_density, around, coarse)
        found["people"] = tallies.joint_histogram(people, true_people, points, coarse)
        if hosts:
            found |= alone(REFERENCE, true_density, true_people)
        if hosts and points is not None and around is not None:
            bins, crowded = fine.holding(true_density), true_density * is_crowded
            for key, counts in (HOMES, points), (AROUND, around):
                found[key] = tallies.histogram(bins, crowded, counts, areas[land], len(fine.edges))
    return found


def _added(one: Array, other: Array, key: str) -> Array:
    total = one + other
    if key not in PAIRINGS:
        total[:, -1] = np.maximum(one[:, -1], other[:, -1])
    return total


def _bin_rows(
    name: str,
    resolution: str,
    key: str,
    values: Array,
    homes: Array | None,
    fine: Bins,
    coarse: Bins,
) -> Rows:
    if key not in PAIRINGS:
        whose, _, pairing = key.partition(" ")
        name = REFERENCE if whose == "reference" else name
        shown = values[:, 2] if homes is None else pooled(values[:, 2], homes[:, 2], fine.stretches)
        for i in np.flatnonzero(values[:, 0]):
            highest = values[i, 3] if homes is None else homes[i, 3] or None
            edges = *fine.edges[i : i + 2], None, None
            yield name, resolution, pairing or None, *edges, *values[i, :3], highest, shown[i], None
    else:
        values = pooled(values, values[..., 1].sum(axis=1), coarse.stretches)
        for j, i in np.argwhere(values[..., 0]):
            edges = (*coarse.edges[i : i + 2], *coarse.edges[j : j + 2])
            cells, points = values[j, i]
            yield name, resolution, key, *edges, cells, None, None, None, None, points
