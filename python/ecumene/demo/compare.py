"""The demo's household count, two rival maps with their own flaws, and a malaria prevalence."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from ecumene.demo.country import LAST_YEAR, Country, smooth_noise
from ecumene.demo.files import write_raster

BLOCK = 10  # cells along each side of the coarse map's


def write(country: Country, folder: Path) -> dict[str, Any]:
    grid, people, random = country.grid, country.people(LAST_YEAR), np.random.default_rng(4)

    row, col = np.nonzero(people)
    x, y = grid.to_world(*random.uniform(0.1, 0.9, (2, len(row))) + np.stack([col, row]))
    compounds = pd.DataFrame({"x": x, "y": y, "residents": people[row, col].astype(int)})
    compounds.to_csv(folder / "households.csv", index=False, float_format="%.2f")

    # One map finds the settlements, but knows little of how crowded they are.
    flattened = people**0.6 * random.lognormal(0, 0.3, people.shape)
    settlements = np.where(people > 0, flattened * people.sum() / flattened.sum(), np.nan)
    write_raster(folder / "settlements.tif", grid, settlements, np.nan)

    # The other is two years older, good in towns, and smears villages over the countryside.
    height, width = grid.height // BLOCK, grid.width // BLOCK
    blocks = country.people(LAST_YEAR - 2).reshape(height, BLOCK, width, BLOCK).sum(axis=(1, 3))
    rural = np.where(blocks < 1000, blocks, 0)
    coarse = (blocks - rural) * random.lognormal(0, 0.1, blocks.shape)
    side = grid.cell_width * BLOCK
    kilometres = replace(grid, cell_width=side, cell_height=side, width=width, height=height)
    write_raster(folder / "coarse.tif", kilometres, coarse + ndimage.gaussian_filter(rural, 2))

    crowding = ndimage.gaussian_filter(people, 8) / 25
    odds = 0.35 * np.exp(0.4 * smooth_noise(random, people.shape, 15) - crowding)
    write_raster(folder / "prevalence.tif", grid, odds / (1 + odds))

    points = {"x": "x", "y": "y", "crs": grid.crs.to_string(), "value": "residents"}
    return {
        "layers": {"prevalence": {"file": "prevalence.tif", "kind": "intensive"}},
        "compare": {
            "reference": {"file": "households.csv", **points, "year": LAST_YEAR},
            "maps": {
                "settlements": {"file": "settlements.tif", "year": LAST_YEAR},
                "coarse": {"file": "coarse.tif", "year": LAST_YEAR - 2},
            },
            "by": "districts",
            "growth_rate": 0.015,
            "risk": {"layer": "prevalence", "thresholds": [0.1, 0.2]},
            "composite": {"urban": "coarse", "elsewhere": "settlements", "rescale_to": "districts"},
        },
    }
