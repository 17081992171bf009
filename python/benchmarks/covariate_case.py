"""A generated case for learned methods: 76 million cells, 1,300 zones and five covariates."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import shapely
import yaml
from rasterio.features import rasterize
from scipy import ndimage

from benchmarks.big_case import case_grid
from ecumene.demo.files import write_shapes

TIMES, ZONES = 2.9, 1300  # times the 26 million cells of the other shared case
COVARIATES = ["built", "lights", "roads", "slope", "rain"]
COARSE = 16  # cells in a side of the blocks over which generated covariates are alike


@cache
def covariate_case(parent: Path) -> Path:
    """Smooth fields with noise in each cell, and Voronoi zones whose people follow two of them.

    A twentieth of the land is `settled`. Gives the folder.
    """
    folder, grid, random = parent / "covariates", case_grid(TIMES), np.random.default_rng(1)
    folder.mkdir()
    side = grid.width // COARSE + 1
    fields = ndimage.gaussian_filter(random.normal(size=(len(COVARIATES), side, side)), (0, 3, 3))
    fields /= fields.std()
    settled = fields[0] + random.normal(size=(side, side)) > 2.33
    for name, field in zip([*COVARIATES, "settled"], [*fields, settled], strict=True):
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", grid.width, grid.height, 1, grid.wkt,
            grid.transform, "float32", np.nan, tiled=True,
        ) as file:  # fmt: skip
            for _, block in file.block_windows():
                rows, cols = (np.arange(*span) // COARSE for span in block.toranges())
                cells = field[np.ix_(rows, cols)]
                cells = cells if field is settled else np.exp(random.normal(cells, 0.2))
                file.write(cells.astype("float32"), 1, window=block)

    box = shapely.box(*grid.bounds)
    seeds = shapely.multipoints(random.uniform(grid.bounds[:2], grid.bounds[2:], (ZONES, 2)))
    zones = shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=box)) & box
    blocks = grid.transform * grid.transform.scale(COARSE)
    owners = rasterize(zip(zones, range(ZONES), strict=True), (side, side), ZONES, transform=blocks)
    people = np.bincount(owners.ravel(), np.exp(fields[0] - fields[3] / 2).ravel(), ZONES)[:ZONES]
    columns = {"id": np.arange(ZONES).astype(str), "people": np.ceil(100 * people)}
    write_shapes(folder / "zones.gpkg", grid.wkt, zones, columns)
    return folder


def covariate_study(
    folder: Path, layers: list[str], methods: dict[str, Any], **levels: Any
) -> Path:
    """Write the case's study file, with some of its layers and any further levels."""
    census = {"population": "people", "year": 2020}
    study = {
        "name": "bench_covariates",
        "grid": {"like": "built"},
        "zones": {"zones": {"file": "zones.gpkg", "id": "id", "census": census}, **levels},
        "layers": {x: {"file": f"{x}.tif", "kind": "intensive"} for x in layers},
        "population": {"from": "zones", "methods": methods},
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"
