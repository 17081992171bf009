"""The demo's zones, census and buildings, and its plain population methods."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecumene.demo.country import LAST_YEAR, Country
from ecumene.demo.files import outlines, write_raster, write_shapes
from ecumene.geo.grid import Array

CENSUS_YEARS = (2010, LAST_YEAR)


def write(country: Country, folder: Path) -> dict[str, Any]:
    grid = country.grid
    zones = {}
    for noun, numbers in ("district", country.district), ("ward", country.ward):
        shapes = outlines(grid, numbers)
        ids = [f"{number:03}" for number in shapes]
        names = [f"Generated {noun} {number}" for number in shapes]
        write_shapes(
            folder / f"{noun}s.gpkg", grid.wkt, [*shapes.values()], {"code": ids, "name": names}
        )
        counts = (
            {"code": ids, "year": year, "people": _totals(country, numbers, year)[[*shapes]]}
            for year in CENSUS_YEARS
        )
        pd.concat(map(pd.DataFrame, counts)).to_csv(folder / f"{noun}s.csv", index=False)
        census = {"file": f"{noun}s.csv", "population": "people", "year": "year"}
        zones[f"{noun}s"] = {
            "file": f"{noun}s.gpkg",
            "id": "code",
            "label": "name",
            "census": census,
        }

    for year in CENSUS_YEARS:
        write_raster(folder / f"fraction_{year}.tif", grid, country.fraction * country.built(year))
    write_raster(folder / "height.tif", grid, country.height)
    return {
        "grid": {"crs": grid.crs.to_string(), "cell": grid.cell_width},
        "zones": zones,
        "layers": {
            "fraction": {"file": "fraction_{year}.tif", "kind": "cover"},
            "height": {"file": "height.tif", "kind": "intensive"},
        },
        "population": {
            "from": "districts",
            "validate_on": "wards",
            "methods": {
                "area": {},
                "mask": {"mask": "fraction"},
                "fraction": {"weight": "fraction"},
            },
        },
    }


def _totals(country: Country, numbers: Array, year: int) -> Array:
    return np.bincount(numbers.ravel(), country.people(year).ravel()).astype(int)
