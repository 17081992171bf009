"""A map as a Cloud Optimized GeoTIFF."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
import rasterio.shutil
from rasterio._err import CPLE_BaseError
from rasterio.errors import RasterioError
from xxhash import xxh3_64_intdigest

from ecumene.common.progress import tracked
from ecumene.geo.grid import Array, Grid, Tile
from ecumene.geo.scan import band
from ecumene.ingest.readers.rasters import BLOCK_CACHE_BYTES
from ecumene.outputs.export.target import INCOMPLETE


def write_map(
    path: Path, grid: Grid, cells_of: Callable[[Tile], Array], dtype: str = "float32"
) -> None:
    """Write a whole grid, a row of tiles at a time. The folder of `path` also takes a draft."""
    draft = path.with_name("draft.tiff")
    nodata = np.nan if dtype == "float32" else None
    profile = {
        "height": grid.height,
        "width": grid.width,
        "crs": grid.wkt,
        "transform": grid.transform,
    }
    checksums = {}
    settings = {"GDAL_NUM_THREADS": "all_cpus", "COG_TMP_COMPRESSION": "none"}
    with _complete(), rasterio.Env(GDAL_CACHEMAX=BLOCK_CACHE_BYTES, **settings):
        with rasterio.open(
            draft, "w", "GTiff", count=1, dtype=dtype, nodata=nodata, **profile,
            tiled=True, compress="zstd", zstd_level=1, bigtiff="if_safer",
        ) as file:  # fmt: skip
            # GDAL shares the blocks of one row of tiles among the cores.
            for row in tracked(
                range(grid.in_blocks(grid.tile_size).height), "Rows of tiles written"
            ):
                window = band(grid, row)
                cells = grid.paste(window, cells_of, 0, dtype)
                place = rasterio.windows.Window(0, window.row, window.width, window.height)
                file.write(cells[None], window=place)
                checksums[place] = _checksum(cells)
        rasterio.shutil.copy(
            draft, path, driver="COG", compress="deflate", level=1, resampling="nearest",
            bigtiff="if_safer", num_threads="all_cpus",
        )  # fmt: skip
        # GDAL only logs a write that fails as it closes a file, so the file is read back.
        with rasterio.open(path) as file:
            if any(_checksum(file.read(1, window=x)) != wanted for x, wanted in checksums.items()):
                raise OSError


def _checksum(cells: Array) -> int:
    """Of the values alone, as a NaN's bits may change on the way."""
    return xxh3_64_intdigest(np.fmax(cells, -np.inf).data)


@contextmanager
def _complete() -> Iterator[None]:
    try:
        yield
    except (OSError, RasterioError, CPLE_BaseError):
        raise OSError(INCOMPLETE) from None
