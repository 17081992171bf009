"""Levels of zones, indexed on each grid that asks for them."""

from collections import Counter, defaultdict

import numpy as np
import shapely

from ecumene.common.progress import tracked
from ecumene.geo import scan
from ecumene.geo.grid import STUDY_GRID, Array, Grid, Tile
from ecumene.geo.zone_cells import representative_cells
from ecumene.geo.zone_runs import index_zones
from ecumene.ingest.loader import Loader
from ecumene.ingest.zones.checks import check_on_grid, check_overlaps
from ecumene.ingest.zones.shapes import LONLAT


def index_levels(loader: Loader, grid_id: str) -> None:
    """Index the levels that a grid needs, and store the areas of the cells of their tiles."""
    grid, population = loader.grids[grid_id], loader.study.population
    names = sorted(loader.indexed[grid_id] & loader.zones.keys())
    source = population.source if population and grid_id == STUDY_GRID else None
    fingerprint = loader.fingerprint(
        [], grid, source, [(x, loader.zone_fingerprints[x]) for x in names]
    )
    parts = [f"index:{grid_id}", f"areas:{grid_id}"]
    if grid_id == STUDY_GRID:
        parts += [f"zones:{name}" for name in names]
    if not any([loader.store.renew(part, fingerprint) for part in parts]):  # noqa: C419
        return

    levels = {}
    for name in names:
        with loader.problems.at(f"zones.{name}"):
            levels[name] = loader.zones[name].ids, loader.zones_on(name, grid_id, keep=False)
    tiles: set[Tile] = set() if loader.indexed[grid_id] else set(grid.tiles())
    shared: dict[str, Counter[str]] = defaultdict(Counter)
    ashore: dict[str, Counter[str]] = defaultdict(Counter)
    for band in tracked(index_zones(levels, grid, source), "Rows of tiles indexed"):
        for table in "zone_runs", "zone_cover", "land":
            loader.store.insert(table, ((grid_id, *row) for row in getattr(band, table)))
        tiles |= band.tiles
        for totals, rows in (shared, band.overlap), (ashore, band.ashore):
            for name, zone, cells in rows:
                totals[name].update({zone: cells})
    for name, (ids, shapes) in levels.items() if grid_id == STUDY_GRID else ():
        with loader.problems.at(f"zones.{name}"):
            if loader.study.zones[name].census:
                check_on_grid(ids, shapes, grid)
            check_overlaps(ids, shapes, shared[name])
            beyond = 1 - np.array([ashore[name][zone] for zone in ids]) / shapely.area(shapes)
            tiles |= _store_level(loader, name, shapes, beyond.clip(0, 1), grid)
    loader.add_cell_areas(grid_id, sorted(tiles))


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
