"""Scoring a forest of 500 trees, against scikit-learn's `predict` and within a whole run."""

from functools import partial
from pathlib import Path

import numpy as np
import shapely
import yaml
from pyproj import CRS
from scipy import ndimage
from sklearn.ensemble import RandomForestRegressor

from benchmarks.kit import Bench, seconds, show, show_memory
from ecumene.common.executor import cores, run_tasks
from ecumene.demo.files import write_raster, write_shapes
from ecumene.geo.grid import Array, Grid
from ecumene.ml.forest import Forest

TREES, ZONES, COVARIATES = 500, 1000, 8
TILES = 4  # of 256 × 256 cells
SIDES, ZONES_ACROSS = (1024, 3072), 16  # of the two whole runs


def measure(bench: Bench) -> None:
    random = np.random.default_rng(0)
    _scoring(random)
    small, large = (bench.run(_study(bench.folder, side, random)) for side in SIDES)
    millions = (SIDES[1] ** 2 - SIDES[0] ** 2) / 1e6
    show(f"ecumene run, a forest on {SIDES[1] ** 2 / 1e6:.1f} million cells", large.seconds, "s")
    show("each further cell", (large.seconds - small.seconds) / millions, "µs")
    show_memory(large, at_most=1.5)
    show("that over a run on a ninth of the cells", large.gigabytes / small.gigabytes, "×")


def _scoring(random: np.random.Generator) -> None:
    rows = np.stack([_smooth(random, 256 * TILES, 256).ravel() for _ in range(COVARIATES)], axis=1)
    assert len(np.unique(rows, axis=0)) == len(rows)
    training = random.choice(rows, ZONES)
    response = np.sin(training).sum(axis=1) + random.normal(0, 0.3, ZONES)
    model = RandomForestRegressor(TREES, max_features=1 / 3, n_jobs=cores(), random_state=0)
    forest = Forest.from_sklearn(model.fit(training, response))

    def ours(rows: Array) -> Array:
        return np.concatenate([*run_tasks(_predict, np.array_split(rows, 4 * cores()), forest)])

    np.testing.assert_allclose(ours(rows[::50]), model.predict(rows[::50]), atol=1e-12)
    for name, cells, target in (
        ("smooth, distinct rows", rows, 2),
        ("the same rows, shuffled", random.permutation(rows), None),
    ):
        peer, own = (seconds(partial(score, cells), 2) for score in (model.predict, ours))
        show(f"scikit-learn, a cell of {name}", 1e6 * peer / len(cells), "µs")
        show("that over ours", peer / own, "×", at_least=target)


def _predict(rows: Array, forest: Forest) -> Array:
    return forest.predict(rows)


def _smooth(random: np.random.Generator, height: int, width: int) -> Array:
    """Hills some 30 cells across, with a standard deviation of about 1."""
    knots = random.standard_normal((height // 32, width // 32), np.float32)
    return ndimage.zoom(ndimage.zoom(knots, 8), 4, order=1)


def _study(parent: Path, side: int, random: np.random.Generator) -> Path:
    """Square zones over three smooth covariates. There is no mask, so every cell is scored."""
    folder = parent / f"forest_{side}"
    folder.mkdir()
    grid = Grid(CRS(3035).to_wkt(), 4_000_000, 3_500_000, 100, 100, side, side)
    covariates = {name: _smooth(random, side, side) for name in "abc"}
    for name, cells in covariates.items():
        write_raster(folder / f"{name}.tif", grid, cells)
    step = side // ZONES_ACROSS
    people = np.exp(sum(covariates.values())).reshape(-1, step, ZONES_ACROSS, step).sum(axis=(1, 3))
    row, col = np.indices(people.shape).reshape(2, -1) * step
    zones = shapely.box(*grid.to_world(col, row + step), *grid.to_world(col + step, row))
    columns = {"id": np.arange(len(zones)).astype(str), "people": people.ravel().round()}
    write_shapes(folder / "zones.gpkg", grid.wkt, zones, columns)
    census = {"population": "people", "year": 2020}
    study = {
        "name": f"bench_forest_{side}",
        "grid": {"like": "a"},
        "zones": {"zones": {"file": "zones.gpkg", "id": "id", "census": census}},
        "layers": {name: {"file": f"{name}.tif", "kind": "intensive"} for name in covariates},
        "population": {"from": "zones", "methods": {"forest": {"covariates": [*covariates]}}},
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"
