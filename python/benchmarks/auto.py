"""A whole run with `auto`, beside one with the forest: 76 million cells and five covariates."""

from pathlib import Path

import numpy as np
import rasterio
import shapely
import yaml
from rasterio.features import rasterize
from scipy import ndimage

from benchmarks.big_case import case_grid
from benchmarks.kit import Bench, show
from ecumene.demo.files import write_shapes

TIMES, ZONES = 2.9, 1400  # times the 26 million cells of the shared case
COVARIATES = ["built", "lights", "roads", "slope", "rain"]
COARSE = 16  # cells in a side of the blocks over which generated covariates are alike


def measure(bench: Bench, times: float = TIMES, zones: int = ZONES) -> None:
    folder = bench.folder / "auto"
    folder.mkdir()
    _write_case(folder, times, zones)
    bench.run(_study(folder, "area", {}))  # so that dbt has parsed the project
    forest = bench.run(_study(folder, "forest", {"covariates": COVARIATES}))
    auto = bench.run(_study(folder, "auto", {"auto": COVARIATES}))
    show(f"ecumene run with the forest, {case_grid(times).width ** 2:,} cells", forest.seconds, "s")
    show("ecumene run with auto", auto.seconds, "s")
    show("auto over the forest", auto.seconds / forest.seconds, "×", at_most=1.5)
    show("peak memory", auto.gigabytes, "GB", at_most=1.5)


def _write_case(folder: Path, times: float, count: int) -> None:
    """Smooth fields with noise in each cell, and Voronoi zones whose people follow two of them."""
    grid, random = case_grid(times), np.random.default_rng(1)
    side = grid.width // COARSE + 1
    fields = ndimage.gaussian_filter(random.normal(size=(len(COVARIATES), side, side)), (0, 3, 3))
    fields /= fields.std()
    for name, field in zip(COVARIATES, fields, strict=True):
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", grid.width, grid.height, 1, grid.wkt,
            grid.transform, "float32", np.nan, tiled=True,
        ) as file:  # fmt: skip
            for _, block in file.block_windows():
                rows, cols = (np.arange(*span) // COARSE for span in block.toranges())
                cells = np.exp(random.normal(field[np.ix_(rows, cols)], 0.2))
                file.write(cells, 1, window=block)

    box = shapely.box(*grid.bounds)
    seeds = shapely.multipoints(random.uniform(grid.bounds[:2], grid.bounds[2:], (count, 2)))
    zones = shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=box)) & box
    blocks = grid.transform * grid.transform.scale(COARSE)
    owners = rasterize(zip(zones, range(count), strict=True), (side, side), count, transform=blocks)
    people = np.bincount(owners.ravel(), np.exp(fields[0] - fields[3] / 2).ravel(), count)[:count]
    columns = {"id": np.arange(count).astype(str), "people": np.ceil(100 * people)}
    write_shapes(folder / "zones.gpkg", grid.wkt, zones, columns)


def _study(folder: Path, name: str, method: dict[str, list[str]]) -> Path:
    census = {"population": "people", "year": 2020}
    layers = COVARIATES if method else COVARIATES[:1]
    study = {
        "name": "bench_auto",
        "grid": {"like": "built"},
        "zones": {"zones": {"file": "zones.gpkg", "id": "id", "census": census}},
        "layers": {x: {"file": f"{x}.tif", "kind": "intensive"} for x in layers},
        "population": {"from": "zones", "methods": {name: method}},
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"
