"""The true areas of cells, for the tiles that hold a zone or a published layer."""

import numpy as np

from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Tile

EVEN = 1e-5  # areas that differ by less than this share count as one


def cell_areas(session: Session, zone_tiles: str, layer_tiles: str) -> Rows:
    """A tile has either one area for all its cells, or a raster of them."""
    grid = session.grid
    places = session.rows(
        f"select tile_x, tile_y from {zone_tiles} where grid_id = 'study' "
        f"union select tile_x, tile_y from {layer_tiles} order by 2, 1"
    )
    for tile in map(Tile._make, places):
        areas = grid.cell_areas(window := grid.window(tile))
        on_grid = areas[window.overlap(grid.extent)]
        if np.ptp(on_grid) <= EVEN * on_grid.max():
            yield *tile, float(on_grid.mean(dtype=float)), None
        else:
            yield *tile, None, session.raster(tile, areas)
