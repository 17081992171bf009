"""Files onto a grid, against GDAL's warper and a plain pandas script."""

import numpy as np
import pandas as pd
import rasterio
from pyproj import CRS
from rasterio.warp import Resampling, reproject

from benchmarks.kit import Bench, seconds, show
from ecumene.common.executor import cores
from ecumene.demo.files import write_raster
from ecumene.geo.grid import Grid, transformer
from ecumene.ingest.layers import tiling_of
from ecumene.ingest.sources import FileSource
from ecumene.study.layers import FileLayer

SIDE, POINTS = 2048, 2_000_000
MOLLWEIDE, UTM, LONLAT = CRS("ESRI:54009"), CRS(32631), CRS(4326)


def measure(bench: Bench) -> None:
    source = Grid(MOLLWEIDE.to_wkt(), 200_000, 6_100_000, 100, 100, SIDE, SIDE)
    grid = Grid.covering(transformer(MOLLWEIDE, UTM).transform_bounds(*source.bounds), UTM, 100)
    _raster(bench, source, grid)
    _points(bench, grid)


def _ours(bench: Bench, layer: FileLayer, grid: Grid) -> float:
    tiles = tiling_of(FileSource(bench.folder / layer.origin), layer).tiles(grid)
    return sum(np.nansum(cells, dtype=float) for _, cells in tiles)


def _raster(bench: Bench, source: Grid, grid: Grid) -> None:
    counts = np.random.default_rng(0).lognormal(size=(SIDE, SIDE))
    write_raster(bench.folder / "counts.tif", source, counts)
    layer, sums = FileLayer(file="counts.tif", kind="extensive"), []

    def warp() -> None:
        cells = np.zeros((grid.height, grid.width), np.float32)
        with rasterio.open(bench.folder / layer.origin) as file:
            reproject(
                rasterio.band(file, 1), cells, dst_transform=grid.transform, dst_crs=grid.wkt,
                resampling=Resampling.sum, num_threads=cores(),
            )  # fmt: skip
        sums.append(cells.sum(dtype=float))

    ours, peer = seconds(lambda: sums.append(_ours(bench, layer, grid))), seconds(warp)
    show(f"{counts.size / 1e6:.0f} million counts from Mollweide to UTM", ours, "s")
    show("speed over GDAL's `sum` resampling", peer / ours, "×")
    show("change in the total", abs(sums[0] / counts.sum() - 1) * 1e6, "ppm", at_most=1)
    show("that of GDAL", abs(sums[1] / counts.sum() - 1) * 1e6, "ppm")


def _points(bench: Bench, grid: Grid) -> None:
    random, path = np.random.default_rng(0), bench.folder / "points.csv"
    places = grid.to_world(
        *random.uniform(1, np.array([grid.width, grid.height]) - 1, (POINTS, 2)).T
    )
    x, y = np.round(transformer(UTM, LONLAT).transform(*places), 6)
    pd.DataFrame({"x": x, "y": y, "n": random.integers(1, 9, POINTS)}).to_csv(path, index=False)
    layer = FileLayer(file=path.name, x="x", y="y", crs="EPSG:4326", value="n", kind="extensive")

    def script() -> None:
        rows = pd.read_csv(path)
        col, row = grid.to_cells(rows.x.to_numpy(), rows.y.to_numpy(), LONLAT)
        np.bincount(row.astype(int) * grid.width + col.astype(int), rows.n)

    ours = seconds(lambda: _ours(bench, layer, grid))
    show(f"{POINTS / 1e6:g} million points from CSV", ours, "s")
    show("time over pandas and NumPy, which check nothing", ours / seconds(script), "×")
