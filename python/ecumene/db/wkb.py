"""Arrays in PostgreSQL's binary forms. A tile is 66 bytes of header, then its float32 cells."""

import struct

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


def array(values: Array) -> bytes:
    """An `integer[]` or `float8[]`, without a Python object for each element."""
    oid, form = (FLOAT8, ">f8") if values.dtype.kind == "f" else (INT4, ">i4")
    items = np.empty(len(values), [("size", ">i4"), ("value", form)])
    items["size"], items["value"] = np.dtype(form).itemsize, values
    return struct.pack(">5i", 1, 0, oid, len(values), 1) + items.tobytes()


def values(sent: bytes) -> Array:
    """The numbers that `array_send` gives of such an array."""
    form = np.dtype(">f8" if struct.unpack_from(">3i", sent)[2] == FLOAT8 else ">i4")
    items = np.frombuffer(sent[20:], [("size", ">i4"), ("value", form)])
    return items["value"].astype(form.newbyteorder("="))
