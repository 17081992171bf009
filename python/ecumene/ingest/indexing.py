"""Levels of zones, indexed on each grid that asks for them."""

from collections import Counter, defaultdict

import numpy as np
import shapely

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say, tracked
from ecumene.geo import scan
from ecumene.geo.grid import STUDY_GRID, Array, Grid, Tile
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
    """Index the levels that a grid needs, and store the areas of the cells of their tiles."""
    study, grid = loader.study, loader.grids[grid_id]
    names = sorted(loader.indexed[grid_id] & loader.zones.keys())
    source = study.population.source if study.population and grid_id == STUDY_GRID else None
    free = [name for name in names if name not in study.partitions]  # these may overlap
    fingerprint = loader.fingerprint(
        [], grid, source, free, [(x, loader.zone_fingerprints[x]) for x in names]
    )
    parts = [f"index:{grid_id}", f"areas:{grid_id}"]
    if grid_id == STUDY_GRID:
        parts += [f"index:{REACH_GRID}", *(f"zones:{name}" for name in names)]
    if not any([loader.store.renew(part, fingerprint) for part in parts]):  # noqa: C419
        return

    levels = {}
    for name in names:
        with loader.problems.at(f"zones.{name}"):
            levels[name] = loader.zones[name].ids, loader.zones_on(name, grid_id, keep=False)
    overlapping = {x for x, level in study.catchments.items() if level.around and x in free}
    tiles, shared, ashore = _index(loader, grid_id, levels, source, overlapping)
    # An overlap shows in the index, which must then be made again without that level's runs.
    suspects = (levels.keys() & free) - study.catchments.keys()
    if found := {name for name in suspects if _overlaps(*levels[name], shared[name])}:
        loader.store.renew(f"index:{grid_id}", fingerprint)
        if grid_id == STUDY_GRID:
            loader.store.renew(f"index:{REACH_GRID}", fingerprint)
            say(f"The zones of {listing(sorted(found))} overlap, so they do not add up to a whole")
        tiles, shared, ashore = _index(loader, grid_id, levels, source, overlapping | found)
    for name, (ids, shapes) in levels.items() if grid_id == STUDY_GRID else ():
        with loader.problems.at(f"zones.{name}"):
            if study.zones[name].census:
                check_on_grid(ids, shapes, grid)
            if name not in free:
                check_overlaps(ids, shapes, shared[name])
            beyond = 1 - np.array([ashore[name][zone] for zone in ids]) / shapely.area(shapes)
            tiles |= _store_level(loader, name, shapes, beyond.clip(0, 1), grid)
    loader.add_cell_areas(grid_id, sorted(tiles))


def _index(
    loader: Loader,
    grid_id: str,
    levels: dict[str, Level],
    source: str | None,
    overlapping: set[str],
) -> tuple[set[Tile], Tallies, Tallies]:
    """Store the index. Returns its tiles, and the cells that each zone shares and has on land."""
    grid = loader.grids[grid_id]
    unions = {
        name + UNION: (np.array(["any"], object), np.array([shapely.union_all(levels[name][1])]))
        for name in (overlapping & levels.keys() if source else ())
    }
    tiles: set[Tile] = set() if loader.indexed[grid_id] else set(grid.tiles())
    shared: Tallies = defaultdict(Counter)
    ashore: Tallies = defaultdict(Counter)
    bands = index_zones(levels | unions, grid, source, overlapping | unions.keys())
    count = len(set().union(*(scan.by_band(shapes, grid) for _, shapes in levels.values())))
    for band in tracked(bands, "Rows of tiles indexed", count):
        for table in "zone_runs", "land":
            loader.store.insert(table, ((grid_id, *row) for row in getattr(band, table)))
        covers = (
            (REACH_GRID if level in unions else grid_id, level.removesuffix(UNION), *row)
            for level, *row in band.zone_cover
        )
        loader.store.insert("zone_cover", covers)
        tiles |= band.tiles
        for totals, rows in (shared, band.overlap), (ashore, band.ashore):
            for name, zone, cells in rows:
                totals[name].update({zone: cells})
    return tiles, shared, ashore


def _overlaps(ids: Array, shapes: Array, shared: Counter[str]) -> bool:
    try:
        check_overlaps(ids, shapes, shared)
    except InputError:
        return True
    return False


def _store_level(loader: Loader, name: str, shapes: Array, beyond: Array, grid: Grid) -> set[Tile]:
    """Store each zone with the cell under a point on its surface. Returns those cells' tiles."""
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
    return set(map(Tile, tile_x.tolist(), tile_y.tolist()))
