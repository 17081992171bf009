"""A generated country: 76 million cells, a third of them land, in 1,300 zones."""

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

TIMES, ZONES, CLINICS = 2.9, 1300, 5000  # times the 26 million cells of the other shared case
GROUPS = [f"{sex}_{age:02}" for sex in "fm" for age in range(0, 85, 5)]
COARSE = 8  # cells in a side of the blocks over which the chance of a building is alike


@cache
def country_case(parent: Path, size: float) -> Path:
    """One layer of building counts, zones with groups, and clinics. Gives the folder."""
    folder, grid = parent / f"country_{size}", case_grid(size * TIMES)
    random, count, sites = np.random.default_rng(2), round(size * ZONES), round(size * CLINICS)
    folder.mkdir()
    side = grid.width // COARSE + 1
    field = sum(
        x * ndimage.gaussian_filter(random.normal(size=(side, side)), x) for x in (1, 4, 16)
    )
    rates = np.minimum(np.exp(2.5 * field / np.std(field) - 4.5), 40)

    angles = np.linspace(0, 2 * np.pi, 4000, endpoint=False)
    reach = 1 + 0.4 * ndimage.gaussian_filter1d(random.normal(size=len(angles)), 20, mode="wrap")
    along, across = 0.6 * reach * np.cos(angles), 0.177 * reach * np.sin(angles)
    corners = grid.width * (0.5 + np.array([along + across, along - across]) / np.sqrt(2))
    land = shapely.Polygon(np.column_stack(grid.to_world(*corners))) & shapely.box(*grid.bounds)
    points = random.uniform(grid.bounds[:2], grid.bounds[2:], (6 * sites, 2))
    points = points[shapely.contains_xy(land, *points.T)]
    cells = shapely.voronoi_polygons(shapely.multipoints(points[:count]), extend_to=land)
    zones = shapely.get_parts(cells) & land

    blocks = grid.transform * grid.transform.scale(COARSE)
    owners = rasterize(zip(zones, range(count), strict=True), (side, side), count, transform=blocks)
    rates[owners == count] = 0
    with rasterio.open(
        folder / "buildings.tif", "w", "GTiff", grid.width, grid.height, 1, grid.wkt,
        grid.transform, "uint16", tiled=True, compress="deflate",
    ) as file:  # fmt: skip
        for _, block in file.block_windows():
            rows, cols = (np.arange(*span) // COARSE for span in block.toranges())
            file.write(random.poisson(rates[np.ix_(rows, cols)]).astype("uint16"), 1, window=block)

    buildings = COARSE**2 * np.bincount(owners.ravel(), rates.ravel())[:count]
    people = 4 * buildings * random.lognormal(0, 0.3, count)
    groups = np.ceil(people[:, None] * random.dirichlet(np.full(len(GROUPS), 50), count))
    columns = {"id": np.arange(count).astype(str), "people": groups.sum(axis=1)}
    write_shapes(
        folder / "zones.gpkg", grid.wkt, zones, columns | dict(zip(GROUPS, groups.T, strict=True))
    )
    clinics = shapely.points(points[-sites:])
    write_shapes(folder / "clinics.gpkg", grid.wkt, clinics, {"id": np.arange(sites).astype(str)})
    return folder


def country_study(
    folder: Path, groups: bool = False, whole_job: bool = False, **population: Any
) -> Path:
    """Write the study, with default methods. The whole job adds projected years and catchments."""
    census = {"population": "people", "year": 2020, "groups": GROUPS if groups else []}
    study: dict[str, Any] = {
        "name": "bench_country",
        "grid": {"like": "buildings"},
        "zones": {"zones": {"file": "zones.gpkg", "id": "id", "census": census}},
        "layers": {"buildings": {"file": "buildings.tif", "kind": "extensive"}},
        "population": {"from": "zones", **population},
    }
    if whole_job:
        study["zones"]["clinics"] = {"nearest": {"file": "clinics.gpkg"}, "id": "id"}
        study["population"]["project"] = {"years": [2025, 2030], "growth_pct": 2}
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"


def jagged_study(folder: Path, vertices: int = 2_000_000) -> Path:
    """One zone with a coast of inlets in the middle of the country, shared among clinics."""
    grid, random = case_grid(TIMES), np.random.default_rng(3)
    angles = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    waves = np.arange(1, vertices // 2 + 1)
    coast = np.fft.irfft(np.append(0, np.exp(2j * np.pi * random.random(len(waves))) / waves**1.2))
    reach = 0.12 * grid.width * (1 + 0.1 * coast / coast.std())
    corners = grid.width / 2 + reach * np.array([np.cos(angles), np.sin(angles)])
    zone = shapely.Polygon(np.column_stack(grid.to_world(*corners)))
    write_shapes(folder / "jagged.gpkg", grid.wkt, [zone], {"id": ["coast"], "people": [2e6]})
    points = grid.width * random.uniform(0.38, 0.62, (2, 500))
    clinics = shapely.points(*grid.to_world(*points))
    write_shapes(folder / "posts.gpkg", grid.wkt, clinics, {"id": np.arange(500).astype(str)})
    path = country_study(folder, methods={"buildings": {"weight": "buildings"}})
    study = yaml.safe_load(path.read_text())
    study["zones"]["zones"]["file"] = "jagged.gpkg"
    study["zones"]["clinics"] = {"nearest": {"file": "posts.gpkg"}, "id": "id"}
    path.write_text(yaml.safe_dump(study))
    return path
