"""Series fitting beside a loop over statsforecast, and five years of growth on 26 million cells."""

import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
import yaml
from scipy import ndimage

from benchmarks.big_case import case_grid
from benchmarks.kit import Bench, seconds, show, show_memory
from ecumene.common.executor import cores
from ecumene.demo.country import smooth_noise
from ecumene.demo.files import write_raster, write_shapes
from ecumene.geo.grid import Array, Grid
from ecumene.workflows.growth.methods.series import forecast

ZONES, YEARS, AHEAD = 2500, 11, 5
SAMPLE = 30  # series that the loop is given


def measure(bench: Bench) -> None:
    fitting(SAMPLE)
    cost = bench.run(write_study(bench.folder / "growth", case_grid(), ZONES))
    show("whole run: 26 million cells, 2,500 zones, five years", cost.seconds, "s")
    show_memory(cost, at_most=1.5)


def fitting(sample: int) -> None:
    known, held_out = np.split(generated_series(2 * ZONES), [YEARS], axis=1)
    own = seconds(lambda: forecast(known, AHEAD))
    looped(known[-1])  # anything that it compiles or imports is not timed
    start = time.perf_counter()
    theirs = np.array([looped(series) for series in known[:sample]])
    # The loop is credited with a perfect use of every core.
    peer = (time.perf_counter() - start) / sample * len(known) / cores()
    show("fitting three models to two series in each of 2,500 zones", own, "s")
    show(f"times faster than statsforecast, timed on {sample} series", peer / own, "×", at_least=5)

    ours, actual = forecast(known[:sample], AHEAD).bands[:, 0], held_out[:sample]
    errors = [np.median(np.abs(x / actual - 1), axis=1).mean() for x in (ours, theirs)]
    show("held-out MdAPE on those series", 100 * errors[0], "%")
    show("over statsforecast's", errors[0] / errors[1], "×", at_most=1.05)


def generated_series(count: int) -> Array:
    """Drifting, levelling and noisy trends, with a jump now and then."""
    random, shape = np.random.default_rng(1), (count, YEARS + AHEAD)
    trend, damping, shocks, noise = random.uniform(
        [-0.02, 0.85, 0, 0], [0.06, 1.02, 0.02, 0.02], (count, 1, 4)
    ).transpose(2, 0, 1)
    steps = trend * damping ** np.arange(shape[1]) + shocks * random.standard_t(4, shape)
    return 50 * np.exp(steps.cumsum(axis=1) + noise * random.standard_normal(shape))


def looped(series: Array) -> Array:
    """The median of the same three kinds of model, with statsforecast's defaults."""
    from statsforecast.models import AutoARIMA, AutoETS

    def arima(known: Array, ahead: int) -> Array:
        return AutoARIMA().forecast(known, ahead)["mean"]

    def ets(known: Array, ahead: int) -> Array:
        return AutoETS().forecast(known, ahead)["mean"]

    def line(known: Array, ahead: int) -> Array:
        years = np.arange(len(known) + ahead)
        return np.exp(np.polyval(np.polyfit(years[:-ahead], np.log(known), 1), years[-ahead:]))

    with warnings.catch_warnings(action="ignore"):
        return np.median([model(series, AHEAD) for model in (arima, ets, line)], axis=0)


def write_study(folder: Path, grid: Grid, zones: int) -> Path:
    """Scattered towns on 3% of the land in 2000, which grow by about 3% a year until 2010."""
    folder.mkdir()
    random, shape = np.random.default_rng(1), (grid.height, grid.width)
    appeal = smooth_noise(random, (shape[0] // 4, shape[1] // 4), 4).astype(np.float32)
    appeal = ndimage.zoom(appeal, 4, order=1) + 0.05 * random.standard_normal(shape, np.float32)
    limits = np.quantile(appeal[::4, ::4], 1 - 0.03 * 1.03 ** np.arange(YEARS))
    years = np.array([0, *range(2010, 1999, -1)], np.int16)[np.searchsorted(limits[::-1], appeal)]
    write_raster(folder / "built.tif", grid, years)
    write_raster(folder / "slope.tif", grid, random.random(shape, np.float32) - appeal)

    box = shapely.box(*grid.bounds)
    representative_cells = shapely.multipoints(
        random.uniform(grid.bounds[:2], grid.bounds[2:], (zones, 2))
    )
    shapes = shapely.get_parts(shapely.voronoi_polygons(representative_cells, extend_to=box)) & box
    ids = np.arange(zones).astype(str)
    write_shapes(folder / "zones.gpkg", grid.wkt, shapes, {"id": ids})
    people = random.integers(1000, 50_000, zones)
    counts = ({"id": ids, "year": 2010 + n, "people": people * 1.02**n} for n in (-10, 0))
    pd.concat(map(pd.DataFrame, counts)).to_csv(folder / "census.csv", index=False)

    census = {"file": "census.csv", "population": "people", "year": "year"}
    study = {
        "name": "bench_growth",
        "grid": {"like": "built"},
        "zones": {"zones": {"file": "zones.gpkg", "id": "id", "census": census}},
        "layers": {
            "built": {"file": "built.tif", "kind": "year_built"},
            "slope": {"file": "slope.tif", "kind": "intensive"},
        },
        "population": {"from": "zones", "years": [2010], "methods": {"even": {}}},
        "growth": {
            "built": "built",
            "population": "even",
            "train": [2000, 2010],
            "until": 2010 + AHEAD,
            "covariates": ["slope"],
        },
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"
