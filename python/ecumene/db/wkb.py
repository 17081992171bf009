"""Arrays in PostgreSQL's binary forms. A tile is 66 bytes of header, then its float32 cells."""

import itertools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from ecumene.geo.grid import Array, Grid, Tile

HEADER = struct.Struct("<BHH6diHHBf")
FLOAT32_WITH_NODATA = 0x4A
INT4, FLOAT8 = 23, 701


def raster(grid: Grid, tile: Tile, cells: Array) -> bytes:
    size = grid.tile_size
    if cells.shape != (size, size):
        raise ValueError(f"a tile has {size} × {size} cells, not {cells.shape}")
    corner = grid.to_world(tile.x * size, tile.y * size)
    place = (grid.cell_width, -grid.cell_height, *corner, 0, 0, grid.srid)
    header = HEADER.pack(1, 0, 1, *place, size, size, FLOAT32_WITH_NODATA, np.nan)
    return header + cells.astype("<f4", copy=False).tobytes()


def cells(wkb: bytes) -> Array:
    """A tile's cells, read-only."""
    *_, width, height, _, _ = HEADER.unpack_from(wkb)
    return np.frombuffer(wkb, "<f4", offset=HEADER.size).reshape(height, width)


def arrays(rows: Sequence[Any], of_floats: bool) -> list[bytes]:
    """Values of type `integer[]` or `float8[]`, without a Python object for each element."""
    oid, form = (FLOAT8, ">f8") if of_floats else (INT4, ">i4")
    sizes = [*map(len, rows)]
    items = np.empty(sum(sizes), [("size", ">i4"), ("value", form)])
    items["size"], items["value"] = np.dtype(form).itemsize, np.concatenate([[], *rows])
    data, ends = items.tobytes(), itertools.accumulate(x * items.itemsize for x in sizes)
    return [
        struct.pack(">5i", 1, 0, oid, size, 1) + data[end - size * items.itemsize : end]
        for size, end in zip(sizes, ends, strict=True)
    ]


def joined(sent: Sequence[bytes]) -> tuple[Array, Array]:
    """The numbers of such arrays as `array_send` gives them, end to end, and how many each has."""
    form = np.dtype(">f8" if struct.unpack_from(">3i", sent[0])[2] == FLOAT8 else ">i4")
    parts = [array[20:] for array in sent]
    items = np.frombuffer(b"".join(parts), [("size", ">i4"), ("value", form)])
    sizes = np.array([*map(len, parts)]) // items.itemsize
    return items["value"].astype(form.newbyteorder("=")), sizes
