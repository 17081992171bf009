"""The generated case that benchmarks share: random weights under Voronoi zones."""

from functools import cache
from pathlib import Path

import numpy as np
import rasterio
import shapely
import yaml
from pyproj import CRS

from ecumene.demo.files import write_shapes
from ecumene.geo.grid import Grid

SIDE, ZONES = 5120, 2000


def case_grid(times: float = 1) -> Grid:
    side = round(SIDE * times**0.5)
    return Grid(CRS(3035).to_wkt(), 4_000_000, 3_500_000, 100, 100, side, side)


@cache
def big_case(parent: Path, times: float) -> Path:
    """Write `times` 26 million cells and 2,000 zones with a vertex every cell. Gives the study."""
    folder, grid, random = parent / f"case_{times}", case_grid(times), np.random.default_rng(1)
    folder.mkdir()
    with rasterio.open(
        folder / "weights.tif", "w", "GTiff", grid.width, grid.height, 1, grid.wkt, grid.transform,
        "float32", np.nan, tiled=True,
    ) as file:  # fmt: skip
        for _, block in file.block_windows():
            file.write(random.lognormal(size=(block.height, block.width)), 1, window=block)

    count, box = round(ZONES * times), shapely.box(*grid.bounds)
    representative_cells = shapely.multipoints(
        random.uniform(grid.bounds[:2], grid.bounds[2:], (count, 2))
    )
    zones = shapely.intersection(
        shapely.get_parts(shapely.voronoi_polygons(representative_cells, extend_to=box)), box
    )
    columns = {"id": np.arange(count).astype(str), "people": random.integers(1000, 50_000, count)}
    write_shapes(
        folder / "zones.gpkg", grid.wkt, shapely.segmentize(zones, grid.cell_width), columns
    )

    census = {"population": "people", "year": 2020}
    study = {
        "name": f"bench_{times}".replace(".", "_"),
        "grid": {"like": "weights"},
        "zones": {"zones": {"file": "zones.gpkg", "id": "id", "census": census}},
        "layers": {"weights": {"file": "weights.tif", "kind": "extensive"}},
        "population": {"from": "zones", "methods": {"weighted": {"weight": "weights"}}},
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"
