"""A map as a Cloud Optimized GeoTIFF."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import rasterio
import rasterio.shutil

from ecumene.grid import Array, Grid, Tile
from ecumene.progress import tracked
from ecumene.readers.rasters import BLOCK_CACHE_BYTES
from ecumene.regrid.cells import affine


def write_map(
    path: Path, grid: Grid, cells_of: Callable[[Tile], Array], dtype: str = "float32"
) -> None:
    """Write a whole grid, tile by tile. The folder of `path` also takes a draft."""
    draft = path.with_name("draft.tiff")
    nodata = np.nan if dtype == "float32" else None
    profile = {
        "height": grid.height,
        "width": grid.width,
        "crs": grid.wkt,
        "transform": affine(grid),
    }
    with rasterio.Env(GDAL_CACHEMAX=BLOCK_CACHE_BYTES):
        with rasterio.open(
            draft, "w", "GTiff", count=1, dtype=dtype, nodata=nodata, **profile,
            tiled=True, compress="zstd", zstd_level=1, bigtiff="if_safer",
        ) as file:  # fmt: skip
            for tile in tracked(grid.tiles(), "Tiles written"):
                window = grid.window(tile)
                cells = cells_of(tile)[window.overlap(grid.extent)]
                place = rasterio.windows.Window(window.col, window.row, *cells.shape[::-1])
                file.write(cells, 1, window=place)
        rasterio.shutil.copy(
            draft, path, driver="COG", compress="deflate", resampling="nearest",
            bigtiff="if_safer", num_threads="all_cpus",
        )  # fmt: skip
