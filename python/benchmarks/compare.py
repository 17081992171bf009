"""`ecumene run` of a map with 26 million cells against a million household points."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import yaml
from scipy import ndimage

from benchmarks.big_case import case_grid
from benchmarks.kit import Bench, python, show, show_memory
from ecumene.demo.files import write_raster

POINTS = 1_000_000


def measure(bench: Bench) -> None:
    people = write_map(bench.folder)
    study = write_study(bench.folder, people, POINTS)
    peer = python("-m", "benchmarks._compare_script", study.parent)
    bare = python("-m", "benchmarks._compare_script", study.parent, "--gofr")
    ours = bench.run(study)
    show("NumPy script with the same scores", peer.seconds, "s")
    show("ecumene run", ours.seconds, "s")
    show("ecumene run over the script", ours.seconds / peer.seconds, "×", at_most=5)
    show("ecumene run over a script for one GOFR alone", ours.seconds / bare.seconds, "×")
    show("peak memory of the script", peer.gigabytes, "GB")
    show_memory(ours)

    large = bench.run(write_study(bench.folder, people, 10 * POINTS))
    show("ecumene run, ten times the points", large.seconds, "s")
    show("that over the smaller run", large.seconds / ours.seconds, "×", at_most=12)
    show_memory(large)


def write_map(folder: Path) -> np.ndarray:
    """Towns and empty land, with people in every tile. Gives the people of each cell."""
    grid, random = case_grid(), np.random.default_rng(4)
    hills = ndimage.gaussian_filter(random.standard_normal((grid.height // 8, grid.width // 8)), 3)
    crowding = np.kron(np.exp(1.5 * hills / hills.std()), np.ones((8, 8))).astype(np.float32)
    people = np.where(crowding > 0.5, crowding * random.lognormal(0, 0.5, crowding.shape), 0)
    people *= 4 * POINTS / people.sum()
    write_raster(folder / "compared.tif", grid, people)
    return people


def write_study(folder: Path, people: np.ndarray, count: int) -> Path:
    """Households drawn from the map, in random order."""
    grid, random = case_grid(), np.random.default_rng(count)
    cells = np.cumsum(people).searchsorted(np.sort(random.uniform(0, people.sum(), count)))
    row, col = np.divmod(random.permutation(cells), grid.width)
    x, y = grid.to_world(col + random.random(count), row + random.random(count))
    households = {"x": x.round(1), "y": y.round(1), "residents": random.integers(1, 8, count)}
    pyarrow.csv.write_csv(pa.table(households), folder / "households.csv")
    points = {"x": "x", "y": "y", "crs": grid.crs.to_string(), "value": "residents"}
    study = {
        "name": "bench_compare",
        "grid": {"like": "people"},
        "layers": {"people": {"file": "compared.tif", "kind": "extensive"}},
        "compare": {
            "reference": {"file": "households.csv", **points},
            "maps": {"people": {"file": "compared.tif"}},
        },
    }
    (folder / "compare.yml").write_text(yaml.safe_dump(study))
    return folder / "compare.yml"
