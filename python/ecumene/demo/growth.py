"""The demo's growth forecast: five years that can be scored, then five beyond all data."""

from pathlib import Path
from typing import Any

import numpy as np

from ecumene.demo.country import LAST_YEAR, Country
from ecumene.demo.files import write_raster


def write(country: Country, folder: Path) -> dict[str, Any]:
    layers = {
        "year_built": (country.year_built.astype(np.int16), "year_built"),
        "sea": (~country.land, "cover"),
        "highways": (country.roads, "categorical"),
        "gradient": (
            np.hypot(*np.gradient(country.elevation, country.grid.cell_width)),
            "intensive",
        ),
    }
    for name, (cells, _) in layers.items():
        write_raster(folder / f"{name}.tif", country.grid, cells)
    return {
        "layers": {
            name: {"file": f"{name}.tif", "kind": kind} for name, (_, kind) in layers.items()
        },
        "growth": {
            "built": "year_built",
            "population": "fraction",
            "train": [LAST_YEAR - 15, LAST_YEAR - 5],
            "until": LAST_YEAR + 5,
            "covariates": ["highways", "gradient"],
            "exclude": "sea",
            "scenarios": {"boom": {"growth_pct": 4}},
            "samples": 10_000,  # a tenth of the default, which keeps the demo quick
        },
    }
