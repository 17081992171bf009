"""The demo's land use: a backtest from 2010, and two futures with and without a green belt."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecumene.demo.country import FIRST_YEAR, LAST_YEAR, Country, smooth_noise
from ecumene.demo.files import write_raster
from ecumene.geo.grid import Array

CLASSES = {"residential": 1, "industry": 2, "farmland": 3, "forest": 4}
START, UNTIL = 2010, 2050
BELT = 22, 45  # cells from the capital's centre


def write(country: Country, folder: Path) -> dict[str, Any]:
    grid, random = country.grid, np.random.default_rng(7)
    is_wooded = country.elevation + 60 * smooth_noise(random, country.land.shape, 5) > 190
    for year in FIRST_YEAR, START, LAST_YEAR:
        built = country.built(year)
        uses = [built & ~country.industrial, built, country.land & ~is_wooded, country.land]
        cover = np.select(uses, [*CLASSES.values()]).astype(np.uint8)
        write_raster(folder / f"land_cover_{year}.tif", grid, cover, nodata=0)
        write_raster(folder / f"residents_{year}.tif", grid, country.people(year))

    from_capital = np.hypot(*(np.indices(cover.shape) - country.towns[0][:, None, None]))
    belt = (from_capital > BELT[0]) & (from_capital < BELT[1])
    write_raster(folder / "green_belt.tif", grid, belt)
    write_raster(folder / "steepness.tif", grid, np.hypot(*np.gradient(country.elevation)))
    _trend(country, ~belt).to_csv(folder / "demand.csv", index=False)

    future = {"start": LAST_YEAR, "until": UNTIL, "demand": "demand.csv"}
    return {
        "layers": {
            "land_cover": {"file": "land_cover_{year}.tif", "kind": "categorical"},
            "residents": {"file": "residents_{year}.tif", "kind": "extensive"},
            "green_belt": {"file": "green_belt.tif", "kind": "cover"},
            "steepness": {"file": "steepness.tif", "kind": "intensive"},
        },
        "land_use": {
            "map": "land_cover",
            "classes": CLASSES,
            "population": "residents",
            "regions": "districts",
            "calibrate": [FIRST_YEAR, START],
            "start": START,
            "until": LAST_YEAR,
            "step": 10,
            "drivers": ["steepness"],
            "scenarios": {"trend": future, "green_belt": future | {"protected": "green_belt"}},
        },
    }


def _trend(country: Country, outside_belt: Array) -> pd.DataFrame:
    """Each district goes on growing as it did, as far as its open land outside the belt allows."""

    def totals(cells: Array) -> Array:
        return np.bincount(country.district.ravel(), cells.ravel())[1:]

    was, now = (totals(country.built(year) & ~country.industrial) for year in (START, LAST_YEAR))
    room = totals(country.land & ~country.built(LAST_YEAR) & outside_belt)
    homes = now + np.minimum((now - was) * (UNTIL - LAST_YEAR) / (LAST_YEAR - START), room / 2)
    return pd.DataFrame(
        {
            "region": [f"{number:03}" for number in range(1, len(now) + 1)],
            "year": UNTIL,
            "residential": homes.round(),
            "industry": totals(country.industrial),
            "people": (totals(country.people(LAST_YEAR)) + 10 * (homes - now)).round(),
        }
    )
