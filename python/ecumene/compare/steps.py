"""The rows of the models that go through every cell: sums, histograms and window gaps."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ecumene.compare import tallies
from ecumene.compare.settings import REFERENCE
from ecumene.compare.tallies import Bins
from ecumene.compare.views import Comparison, Piece, View
from ecumene.derived.metres import cell_sides, halo_for
from ecumene.executor import run_tasks
from ecumene.grid import Array, Grid, Window
from ecumene.windows import Zoning, window_gaps, zones_of

Rows = Iterator[tuple[Any, ...]]


def sums(comparison: Comparison) -> Rows:
    """Each piece's sums by zone. Under no zone come those of its other cells that count."""
    for view in comparison.views():
        zoning = _zonings(comparison, view).get("zones", _no_zones)
        tasks = ((view.read(window), *zoning(window)) for window in view.windows("Sums"))
        for found in run_tasks(_sums, tasks):
            yield from ((view.map, at, *row) for at in view.resolutions for row in found)


def gaps(comparison: Comparison) -> Rows:
    sizes = sorted(set(comparison.settings.windows))
    for view in comparison.views():
        assert view.reference
        pairs = {view.map: (view.estimate, view.reference)}
        for gap in window_gaps(pairs, sizes, _zonings(comparison, view)):
            for resolution in view.resolutions:
                yield view.map, resolution, gap.area, gap.size, gap.gap, gap.observed


def histograms(comparison: Comparison) -> Rows:
    """Each map's densities alone, in fine bins, and its pairs with the reference in coarse ones."""
    coarse = Bins.of(comparison.settings.thresholds)
    fine = Bins.of([], tallies.SPLITS)
    # The reference's own histogram comes with that of the first map on its grid.
    reference = comparison.entries.get(REFERENCE) if comparison.settings.reference else None
    host = reference and next(
        name
        for name, entry in comparison.entries.items()
        if entry["grid_id"] == reference["grid_id"]
    )
    for view in comparison.views():
        halo = halo_for(view.grid, tallies.DISC_RADIUS)
        tasks = ((window, view.read(window.grown(halo))) for window in view.windows("Densities"))
        shared = (view.grid, halo, fine, coarse if view.reference else None, view.map == host)
        totals: dict[str, Array] = {}
        for found in run_tasks(_histograms, tasks, *shared):
            for key, values in found.items():
                totals[key] = _added(totals[key], values, key) if key in totals else values
        for resolution in view.resolutions:
            for key, values in totals.items():
                yield from _bin_rows(view.map, resolution, key, values, fine, coarse)


def _zonings(comparison: Comparison, view: View) -> dict[str, Zoning]:
    zonings: dict[str, Zoning] = {"everywhere": partial(_everywhere, view)}
    if level := comparison.settings.by:
        zonings["zones"] = zones_of(comparison.session, level, view.zoned.grid_id)
    return zonings


def _everywhere(view: View, window: Window) -> tuple[list[None], Array]:
    assert view.reference
    return [None], view.region(window, view.reference.read(window)).astype(np.int32) - 1


def _no_zones(window: Window) -> tuple[list[str], Array]:
    return [], np.full((window.height, window.width), -1, np.int32)


def _sums(task: tuple[Piece, Any, Array]) -> list[tuple[Any, ...]]:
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

    def alone(density: Array, people: Array) -> Array:
        bins = fine.holding(density)
        return tallies.histogram(bins, density, people, areas[land], len(fine.edges))

    density, people = on_land(piece.estimate)
    found = {"map": alone(density, people)}
    if coarse:
        true_density, true_people = on_land(piece.reference)
        found["density"] = tallies.joint_histogram(density, true_density, coarse)
        found["people"] = tallies.joint_histogram(people, true_people, coarse)
        if hosts:
            found["reference"] = alone(true_density, true_people)
    return found


def _added(one: Array, other: Array, key: str) -> Array:
    total = one + other
    if key in ("map", "reference"):
        total[:, -1] = np.maximum(one[:, -1], other[:, -1])
    return total


def _bin_rows(
    name: str, resolution: str, key: str, values: Array, fine: Bins, coarse: Bins
) -> Rows:
    if key in ("map", "reference"):
        name = REFERENCE if key == "reference" else name
        for i in np.flatnonzero(values[:, 0]):
            yield name, resolution, None, *fine.edges[i : i + 2], None, None, *values[i]
    else:
        for i, j in np.argwhere(values):
            edges = (*coarse.edges[i : i + 2], *coarse.edges[j : j + 2])
            yield name, resolution, key, *edges, values[i, j], None, None, None
