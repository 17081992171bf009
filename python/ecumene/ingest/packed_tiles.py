"""A layer's tiles, compressed in memory."""

import numpy as np
import pyarrow as pa

from ecumene.geo.grid import Array, Grid, Tile
from ecumene.ingest.tiling.base import Tiles

CODEC = "zstd"


class PackedTiles:
    def __init__(self, grid: Grid, tiles: Tiles) -> None:
        self._size = grid.tile_size
        self._packed = {
            tile: pa.compress(cells.astype(np.float32).tobytes(), CODEC, asbytes=True)
            for tile, cells in tiles
        }
        self.stored = set(self._packed)

    def get(self, tile: Tile) -> Array | None:
        if tile not in self.stored:
            return None
        data = pa.decompress(self._packed[tile], 4 * self._size**2, CODEC, asbytes=True)
        return np.frombuffer(data, np.float32).reshape(self._size, -1)
