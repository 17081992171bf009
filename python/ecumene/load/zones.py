"""Zones and their census: read, stored, and indexed on each grid that asks for them."""

from collections import Counter, defaultdict

import numpy as np
import shapely

from ecumene.grid import STUDY_GRID, Array, Grid, Tile
from ecumene.load.loader import Loader
from ecumene.progress import tracked
from ecumene.readers import files
from ecumene.zones.census import read_census
from ecumene.zones.checks import check_on_grid, check_overlaps
from ecumene.zones.index import index_zones
from ecumene.zones.shapes import LONLAT, read_zones


def read_levels(loader: Loader) -> None:
    for name, level in loader.study.zones.items():
        with loader.problems.at(f"zones.{name}"):
            path = loader.path(level.file)
            loader.zones[name] = read_zones(path, level)
            loader.zone_fingerprints[name] = loader.fingerprint(files.companions(path), level)
            if level.census:
                table = loader.path(level.census.file) if level.census.file else None
                census = loader.census[name] = read_census(table, level, loader.zones[name])
                rows = census[["zone_id", "year", "population"]].itertuples(index=False)
                loader.store.insert("census", ((name, *row) for row in rows))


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

    levels = {name: (loader.zones[name].ids, loader.zones[name].on(grid)) for name in names}
    tiles: set[Tile] = set() if names else set(grid.tiles())
    shared: dict[str, Counter[str]] = defaultdict(Counter)
    for band in tracked(index_zones(levels, grid, source), "Rows of tiles indexed"):
        for table in "zone_runs", "zone_cover", "land":
            loader.store.insert(table, ((grid_id, *row) for row in getattr(band, table)))
        tiles |= band.tiles
        for name, zone, cells in band.overlap:
            shared[name].update({zone: cells})
    for name, (ids, shapes) in levels.items() if grid_id == STUDY_GRID else ():
        with loader.problems.at(f"zones.{name}"):
            if loader.study.zones[name].census:
                check_on_grid(ids, shapes, grid)
            check_overlaps(ids, shapes, shared[name])
            tiles |= _store_level(loader, name, shapes, grid)
    loader.add_cell_areas(grid_id, sorted(tiles))


def _store_level(loader: Loader, name: str, shapes: Array, grid: Grid) -> set[Tile]:
    """Store each zone with the cell under a point on its surface. Returns those cells' tiles."""
    zones = loader.zones[name]
    points = shapely.get_coordinates(shapely.point_on_surface(shapes))
    col, row = np.clip(points, 0, [grid.width - 1, grid.height - 1]).astype(int).T
    (tile_x, col), (tile_y, row) = np.divmod(col, grid.tile_size), np.divmod(row, grid.tile_size)
    parts, zone = shapely.get_parts(zones.in_crs(LONLAT), return_index=True)
    outlines = shapely.set_srid(shapely.multipolygons(parts, indices=zone), 4326)
    geoms = (shapely.to_wkb(outline, include_srid=True) for outline in outlines)
    rows = zip(
        zones.ids, zones.labels, geoms, tile_x, tile_y, row * grid.tile_size + col, strict=True
    )
    loader.store.insert("zones", ((name, *row) for row in rows))
    return set(map(Tile, tile_x.tolist(), tile_y.tolist()))
