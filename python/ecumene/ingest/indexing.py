"""Levels of zones, indexed on each grid that asks for them."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
import shapely

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say, tracked
from ecumene.geo import scan
from ecumene.geo.grid import STUDY_GRID, Array, Grid
from ecumene.geo.zone_cells import representative_cells
from ecumene.geo.zone_runs import Level, index_zones
from ecumene.ingest.loader import Loader
from ecumene.ingest.zones.checks import check_on_grid, check_overlaps
from ecumene.ingest.zones.shapes import LONLAT

# The union of a level that overlaps is indexed as its one zone on this copy of the study's grid.
REACH_GRID = f"{STUDY_GRID}:reach"
UNION = ":union"  # ends the name under which that is scanned, as no level's name can

Tallies = dict[str, Counter[str]]  # cells, by level and zone


def index_levels(loader: Loader, grid_id: str) -> None:
    """Index a grid's new and changed levels, and store the areas of the cells of their tiles."""
    study = loader.study
    names = sorted(loader.indexed[grid_id] & loader.zones.keys())
    source = study.population.source if study.population and grid_id in loader.with_people else None
    rests_on = loader.grids[grid_id], source, loader.zone_fingerprints.get(source or "")
    fingerprints = {
        x: loader.fingerprint([], *rests_on, x in study.partitions, loader.zone_fingerprints[x])
        for x in names
    }
    loader.store.renew(f"land:{grid_id}", fingerprints.get(source or "", ""))
    if due := {x: fingerprints[x] for x in names if _renew(loader, grid_id, x, fingerprints[x])}:
        _index_anew(loader, grid_id, due, source)
    if grid_id == STUDY_GRID:
        for name in names:
            loader.scopes.note_level(name, fingerprints[name])
    if not loader.problems.found and grid_id not in loader.with_people - {STUDY_GRID}:
        loader.add_cell_areas(grid_id, names)


def _renew(loader: Loader, grid_id: str, level: str, fingerprint: str) -> bool:
    parts = [f"index:{level}:{grid_id}", *[f"zones:{level}"] * (grid_id == STUDY_GRID)]
    return any([loader.store.renew(part, fingerprint) for part in parts])  # noqa: C419


def _index_anew(loader: Loader, grid_id: str, due: dict[str, str], source: str | None) -> None:
    """Index levels, which are given with their fingerprints."""
    study, grid, levels = loader.study, loader.grids[grid_id], {}
    # The other levels share people by the land of the source zones, so those are always scanned.
    for name in sorted(loader.zones.keys() & {*due, source}):
        with loader.problems.at(f"zones.{name}"):
            levels[name] = loader.zones[name].ids, loader.zones_on(name, grid_id, keep=False)
    free = (levels.keys() & due) - study.partitions  # these may overlap
    overlapping = {x for x, level in study.catchments.items() if level.around and x in free}
    shared, ashore = _index(loader, grid_id, levels, due, source, overlapping)
    # An overlap shows in the index, which must then be made again without that level's runs.
    suspects = free - study.catchments.keys()
    if found := {name for name in suspects if _overlaps(*levels[name], shared[name])}:
        if grid_id == STUDY_GRID:
            say(f"The zones of {listing(sorted(found))} overlap, so they do not add up to a whole")
        for name in found:
            _renew(loader, grid_id, name, due[name])
        again = {name: x for name, x in levels.items() if name in found or name == source}
        _index(loader, grid_id, again, found, source, found)
    for name in sorted(levels.keys() & due) if grid_id == STUDY_GRID else ():
        ids, shapes = levels[name]
        with loader.problems.at(f"zones.{name}"):
            if study.zones[name].census:
                check_on_grid(ids, shapes, grid)
            if name not in free:
                check_overlaps(ids, shapes, shared[name])
            areas = np.fmax(shapely.area(shapes), scan.DUST)
            beyond = 1 - np.array([ashore[name][zone] for zone in ids]) / areas
            _store_level(loader, name, shapes, beyond.clip(0, 1), grid)


def _index(
    loader: Loader,
    grid_id: str,
    levels: dict[str, Level],
    due: Collection[str],
    source: str | None,
    overlapping: set[str],
) -> tuple[Tallies, Tallies]:
    """Store the index of due levels. Returns the cells that each zone shares and has on land."""
    grid = loader.grids[grid_id]
    unions = {
        name + UNION: (np.array(["any"], object), np.array([shapely.union_all(levels[name][1])]))
        for name in (overlapping & levels.keys() if source and grid_id == STUDY_GRID else ())
    }
    shared: Tallies = defaultdict(Counter)
    ashore: Tallies = defaultdict(Counter)
    without_runs = {*overlapping, *unions, *(levels.keys() - due)}
    clipped = [name for name, level in loader.study.catchments.items() if not level.are_circles]
    bands = index_zones(levels | unions, grid, source, without_runs, clipped)
    count = len(set().union(*(scan.by_band(shapes, grid) for _, shapes in levels.values())))
    for band in tracked(bands, "Rows of tiles indexed", count):
        loader.store.insert("zone_runs", ((grid_id, *row) for row in band.zone_runs))
        loader.store.insert("land", ((grid_id, *row) for row in band.land if source in due))
        covers = (
            (REACH_GRID if level in unions else grid_id, level.removesuffix(UNION), *row)
            for level, *row in band.zone_cover
            if level.removesuffix(UNION) in due
        )
        loader.store.insert("zone_cover", covers)
        for totals, rows in (shared, band.overlap), (ashore, band.ashore):
            for name, zone, cells in rows:
                totals[name].update({zone: cells})
    return shared, ashore


def _overlaps(ids: Array, shapes: Array, shared: Counter[str]) -> bool:
    try:
        check_overlaps(ids, shapes, shared)
    except InputError:
        return True
    return False


def _store_level(loader: Loader, name: str, shapes: Array, beyond: Array, grid: Grid) -> None:
    """Store each zone with the cell under a point on its surface."""
    zones, (tile_x, tile_y, cell) = loader.zones[name], representative_cells(shapes, grid)
    for at in scan.batches(zones.shapes):
        parts, zone = shapely.get_parts(zones.in_crs(LONLAT, at), return_index=True)
        outlines = shapely.set_srid(shapely.multipolygons(parts, indices=zone), 4326)
        geoms = shapely.to_wkb(outlines, include_srid=True)
        columns = (
            zones.ids[at],
            zones.labels[at],
            geoms,
            tile_x[at],
            tile_y[at],
            cell[at],
            beyond[at],
        )
        loader.store.insert("zones", ((name, *row) for row in zip(*columns, strict=True)))
