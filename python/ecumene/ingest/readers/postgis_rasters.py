"""The tiles of a PostGIS raster column, put together in a GeoTIFF."""

import struct
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
import rasterio
from affine import Affine

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array
from ecumene.ingest.readers.mosaic import ALIGNED
from ecumene.ingest.readers.numbers import is_nodata
from ecumene.ingest.readers.rasters import BLOCK_CACHE_BYTES

HEADER = "BHH6diHH"
# By PostGIS's number. Types of 1, 2 and 4 bits take a byte each.
PIXEL_TYPES = dict(
    enumerate(["u1", "u1", "u1", "i1", "u1", "i2", "u2", "i4", "u4", "f2", "f4", "f8"])
)
HAS_NODATA = 0x40


class _Tile(NamedTuple):
    transform: Affine
    srid: int
    cells: Array  # bands, rows and columns, with NaN for nodata
    has_nodata: bool


def _parsed(wkb: bytes) -> _Tile:
    order = "<" if wkb[0] else ">"
    _, _, count, a, e, c, f, b, d, srid, width, height = struct.unpack_from(order + HEADER, wkb)
    at, bands, has_nodata = struct.calcsize(order + HEADER), [], False
    for _ in range(count):
        stored = np.frombuffer(wkb, order + PIXEL_TYPES[wkb[at] & 0xF], 1 + width * height, at + 1)
        cells = stored[1:].astype(np.result_type(stored, np.float32))
        if wkb[at] & HAS_NODATA:
            cells[is_nodata(stored[1:], float(stored[0]))], has_nodata = np.nan, True
        bands.append(cells.reshape(height, width))
        at += 1 + stored.nbytes
    return _Tile(Affine(a, b, c, d, e, f), srid, np.array(bands), has_nodata)


def write_tiles(
    path: Path, tiles: Iterable[bytes], crs_of: Callable[[set[int]], str | None]
) -> None:
    """Write tiles, given as WKB, that lie on one lattice.

    raster2pgsql drops tiles of only nodata, so a gap is nodata if the tiles have such a value.
    """
    boxes: list[tuple[int, ...]] = []
    sizes, srids, dtypes, first = [], set(), set(), None
    with TemporaryFile() as kept:  # the whole extent must be known before any tile is written
        for wkb in tiles:
            if not (tile := _parsed(wkb)).cells.size:
                continue
            first = first or tile
            srids.add(tile.srid)
            if len(srids) > 1 or not boxes:
                crs = crs_of(srids)
            boxes.append(_box(tile, first, path.name))
            dtypes.add(tile.cells.dtype)
            sizes.append(kept.write(wkb))
        if first is None:
            raise InputError(f"{path.name} holds no raster")
        corners = np.array(boxes)[:, :2]
        left, top = corners.min(axis=0).tolist()
        width, height = ((corners + np.array(boxes)[:, 2:]).max(axis=0) - (left, top)).tolist()
        kept.seek(0)
        with (
            rasterio.Env(GDAL_CACHEMAX=BLOCK_CACHE_BYTES, GDAL_TIFF_INTERNAL_MASK=True),
            rasterio.open(
                path, "w+", "GTiff", width, height, len(first.cells), crs,
                first.transform @ Affine.translation(left, top), np.result_type(*dtypes), np.nan,
                tiled=True, sparse_ok=True, bigtiff="yes", photometric="minisblack",
            ) as file,
        ):  # fmt: skip
            for (col, row, *size), length in zip(boxes, sizes, strict=True):
                window = rasterio.windows.Window(col - left, row - top, *size)
                cells, earlier = _parsed(kept.read(length)).cells, file.read(window=window)
                if (abs(cells - earlier) > 1e-6 * abs(cells)).any():
                    raise InputError(
                        f"tiles of {path.name} overlap with different values. If it holds several "
                        "rasters, choose one with a `query`."
                    )
                file.write(np.where(np.isnan(cells), earlier, cells), window=window)
                if not first.has_nodata:
                    file.write_mask(np.ones(cells.shape[1:], bool), window)


def _box(tile: _Tile, first: _Tile, name: str) -> tuple[int, ...]:
    """A tile's column and row on the first one's lattice, and its width and height."""
    bands, height, width = tile.cells.shape
    place, steps = ~first.transform @ tile.transform, [(0, 0), (width, 0), (0, height)]
    found = np.array([place @ step for step in steps])
    corner = np.rint(found[0]).astype(int)
    if bands != len(first.cells) or abs(found - corner - steps).max() > ALIGNED:
        raise InputError(
            f"the tiles of {name} are not of one raster: they differ in bands, cell size or "
            "alignment. Choose one raster with a `query`."
        )
    return *corner.tolist(), width, height
