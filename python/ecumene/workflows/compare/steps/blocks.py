"""Maps and the reference summed into blocks of about 1 km."""

import numpy as np

from ecumene.common.progress import tracked
from ecumene.db.session import Rows, TileReader
from ecumene.geo.grid import Array, Tile, Window
from ecumene.workflows.compare.steps.views import Comparison


def block_tiles(comparison: Comparison) -> Rows:
    layers = {
        layer_id: entry
        for entry in comparison.entries.values()
        for layer_id in (entry.layer_id, entry.reference_id, entry.points_id)
        if layer_id and entry.step > 1
    }
    for layer_id, entry in tracked(layers.items(), "Maps summed to 1 km", len(layers)):
        reader, step = comparison.reader(layer_id, entry.grid_id), entry.step
        for tile in sorted({Tile(x // step, y // step) for x, y in reader.stored}):
            cells = _summed(reader, tile, step)
            yield layer_id, *tile, comparison.session.raster(tile, cells, entry.block_grid_id)


def block_sums(cells: Array, step: int) -> Array:
    """Sums of step × step cells, from the north-west. A block of nodata alone is nodata."""

    def summed(values: Array, kind: type) -> Array:
        rows = values.reshape(-1, step, values.shape[1]).sum(axis=1, dtype=kind)
        return rows.reshape(len(rows), -1, step).sum(axis=2, dtype=kind)

    return np.where(summed(~np.isnan(cells), bool), summed(np.fmax(cells, 0), float), np.nan)


def _summed(reader: TileReader, tile: Tile, step: int) -> Array:
    """A tile of blocks. It is read in strips, as it may hold a thousand tiles of cells."""
    grid = reader.grid.in_blocks(step)
    top, left, size, _ = grid.window(tile)
    height, width = min(size, grid.height - top), min(size, grid.width - left)
    blocks, strip = np.full((size, size), np.nan, np.float32), max(256 // step, 1)
    for row in range(0, height, strip):
        rows = min(strip, height - row)
        window = Window((top + row) * step, left * step, rows * step, width * step)
        blocks[row : row + rows, :width] = block_sums(reader.read(window), step)
    return blocks
