"""The demo's chain from image to people: footprints of one part teach networks to map the whole."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from ecumene.common.progress import say
from ecumene.demo.country import Country, smooth_noise
from ecumene.demo.files import write_raster, write_shapes
from ecumene.geo.grid import Array, Grid
from ecumene.workflows.imagery.methods.labels import share_tiles
from ecumene.workflows.imagery.plan import has_torch

FINER = 4  # image cells along a side of the country's
SURVEYED = 48  # the country's cells, each way from its largest town
BANDS = ("blue", "green", "red", "nir")
# Reflectance × 10,000. Bare fields look rather like tiled roofs, as real ones do.
GRASS, SOIL = (350, 650, 450, 3400), (750, 1200, 1450, 2700)
TILES, METAL = (850, 1100, 1600, 2100), (1900, 2000, 2050, 2300)


def write(country: Country, folder: Path) -> dict[str, Any]:
    if not has_torch():
        say("The demo leaves out imagery, which needs the `imagery` extra.")
        return {}
    random, coarse = np.random.default_rng(6), country.grid
    metres = coarse.cell_width / FINER
    grid = replace(
        coarse, cell_width=metres, cell_height=metres,
        width=coarse.width * FINER, height=coarse.height * FINER,
    )  # fmt: skip
    buildings = _buildings(country, random)
    write_raster(folder / "image.tif", grid, _image(country, grid, buildings, random), nodata=0)

    row, col = country.towns[0]
    survey = shapely.box(*FINER * (np.array([col, row] * 2) + np.repeat([-SURVEYED, SURVEYED], 2)))
    surveyed = buildings[shapely.intersects(survey, buildings)]
    for name, shapes in ("surveyed_buildings", surveyed), ("surveyed_area", [survey]):
        shapes = shapely.transform(shapes, grid.to_world, interleaved=False)
        write_shapes(folder / f"{name}.gpkg", grid.wkt, shapes, {})
    bands = {band: number for number, band in enumerate(BANDS, 1)}
    return {
        "layers": {"image": {"file": "image.tif", "bands": bands, "kind": "intensive"}},
        "imagery": {
            "image": "image",
            "labels": ["surveyed_buildings.gpkg"],
            "labelled_area": "surveyed_area.gpkg",
            "floor": 0.05,
            # Far less than the defaults, which a real image needs.
            "training": {
                "steps": 100,
                "epochs": 5,
                "width": 8,
                "learning_rate": 0.02,
                "dropout": 0,
            },
        },
        "population": {"methods": {"from_image": {"weight": "built_fraction"}}},
    }


def _buildings(country: Country, random: np.random.Generator) -> Array:
    """A square in each quarter of a built cell, which together give its fraction."""
    fraction = np.kron(country.fraction, np.ones((2, 2)))
    corners = np.argwhere(fraction)[:, ::-1]
    sides = np.sqrt(fraction[fraction > 0])[:, None]
    starts = corners + random.random(corners.shape) * (1 - sides)
    return shapely.box(*(np.hstack([starts, starts + sides]) * FINER / 2).T)


def _image(country: Country, grid: Grid, buildings: Array, random: np.random.Generator) -> Array:
    """Roofs among fields, through a blurring lens. The sea is 0, for no data."""

    def finer(cells: Array) -> Array:
        return cells.repeat(FINER, 0).repeat(FINER, 1)

    built = np.zeros((grid.height, grid.width), np.float32)
    whole = np.array([shapely.box(0, 0, grid.width, grid.height)])
    for tile, cells in share_tiles(buildings, whole, grid):
        window = grid.window(tile)
        built[grid.extent.overlap(window)] = cells[window.overlap(grid.extent)]
    shape = country.land.shape
    bare = np.clip(0.5 * smooth_noise(random, shape, 1.5) - 0.2, 0, 1)
    light = np.exp(0.06 * smooth_noise(random, shape, 4))
    image = np.empty((len(BANDS), *built.shape), np.uint16)
    for band, (grass, soil, tiles, metal) in enumerate(zip(GRASS, SOIL, TILES, METAL, strict=True)):
        ground = finer(light * (grass + bare * (soil - grass)))
        roofs = finer(light * np.where(country.industrial, metal, tiles))
        seen = ndimage.gaussian_filter(ground + built * (roofs - ground), 0.5)
        image[band] = finer(country.land) * np.maximum(random.normal(seen, 25), 1)
    return image
