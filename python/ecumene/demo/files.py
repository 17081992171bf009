"""Writing generated arrays and shapes as the files that users would bring."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio.raw
import rasterio
import rasterio.features
import shapely

from ecumene.geo.grid import Array, Grid


def write_raster(path: Path, grid: Grid, cells: Array, nodata: float | None = None) -> None:
    """Write one band, or several from an array of [band, row, column]."""
    bands = cells.reshape(-1, grid.height, grid.width)
    bands = bands.astype({"b": "uint8", "f": "float32"}.get(bands.dtype.kind, bands.dtype))
    path.parent.mkdir(parents=True, exist_ok=True)
    with rasterio.open(
        path, "w", "GTiff", grid.width, grid.height, len(bands), grid.wkt, grid.transform,
        bands.dtype, nodata, tiled=True,
    ) as file:  # fmt: skip
        file.write(bands)


def write_shapes(path: Path, crs: str, shapes: Any, columns: Mapping[str, Any]) -> None:
    path.unlink(missing_ok=True)
    fields = [np.asarray(values) for values in columns.values()]
    fields = [values.astype(object) if values.dtype.kind == "U" else values for values in fields]
    pyogrio.raw.write(
        path, shapely.to_wkb(shapes), fields, list(columns), crs=crs, geometry_type="Unknown"
    )


def outlines(grid: Grid, numbers: Array) -> dict[int, shapely.MultiPolygon]:
    """The shape of the cells that hold each number above 0."""
    parts: dict[int, list[shapely.Polygon]] = {}
    found = rasterio.features.shapes(
        numbers.astype(np.int32), numbers > 0, transform=grid.transform
    )
    for shape, number in found:
        parts.setdefault(int(number), []).append(shapely.geometry.shape(shape))
    return {number: shapely.MultiPolygon(parts[number]) for number in sorted(parts)}
