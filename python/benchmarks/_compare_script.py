"""The peer of `compare`: its scores on whole arrays, with no checks and no database."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio

WINDOWS = [*range(1, 11), 15, 20, 30, 50, 75, 100]
THRESHOLDS = np.outer(10.0 ** np.arange(5), [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8]).ravel()


def gofr(estimate: np.ndarray, truth: np.ndarray) -> float:
    return float(((estimate - truth) ** 2).mean() / truth.var())


def blocks(cells: np.ndarray, size: int) -> np.ndarray:
    cells = np.pad(cells, [(0, -side % size) for side in cells.shape])
    rows = cells.reshape(-1, size, cells.shape[1]).sum(axis=1)
    return np.asarray(rows.reshape(len(rows), -1, size).sum(axis=2))


def density(cells: np.ndarray, metres: float) -> np.ndarray:
    """Over a disc of 1 km², as a stack of runs."""
    radius = np.sqrt(1e6 / np.pi) / metres
    reach, (height, width) = int(radius), cells.shape
    running = np.pad(cells, reach + 1).cumsum(axis=1)
    total, count = np.zeros_like(cells), 0
    for down in range(-reach, reach + 1):
        run, rows = int(np.sqrt(radius**2 - down**2)), running[reach + 1 + down :][:height]
        total += rows[:, reach + 1 + run :][:, :width]
        total -= rows[:, reach - run :][:, :width]
        count += 2 * run + 1
    return np.asarray(np.maximum(total, 0).ravel() * (1e6 / metres**2 / count))


def scores(estimate: np.ndarray, truth: np.ndarray, metres: float) -> Iterator[object]:
    error = estimate - truth
    yield gofr(estimate, truth), gofr(estimate / estimate.sum(), truth / truth.sum())
    yield error.mean(), np.sqrt((error**2).mean())
    yield [1 - abs(blocks(error, size)).sum() / 2 / truth.sum() for size in WINDOWS]
    classes = []
    for cells in estimate, truth:
        per_km2 = density(cells, metres)
        share = np.sort(per_km2).cumsum() / per_km2.sum()
        rest = np.arange(len(share), 0, -1) / len(share)
        yield per_km2.max(), (per_km2 < 0.1).mean(), 100 * rest[(rest < share).argmax()]
        powers = (np.log(np.maximum(per_km2, 1e-3) / 1e-3) / np.log(1.2)).astype(int)
        yield np.bincount(powers).cumsum(), np.bincount(powers, cells.ravel()).cumsum()
        classes.append(THRESHOLDS.searchsorted(per_km2))
    count = len(THRESHOLDS) + 1
    yield np.bincount(classes[0] * count + classes[1], minlength=count**2).reshape(count, count)


def main(folder: Path, gofr_alone: bool) -> None:
    with rasterio.open(folder / "compared.tif") as source:
        estimate, to_cells, metres = source.read(1), ~source.transform, source.res[0]
    points = pd.read_csv(folder / "households.csv")
    col, row = (x.astype(int) for x in to_cells * (points.x.to_numpy(), points.y.to_numpy()))
    cells = np.ravel_multi_index((row, col), estimate.shape, mode="clip")
    truth = np.bincount(cells, points.residents, estimate.size).astype(np.float32)
    truth = truth.reshape(estimate.shape)
    if gofr_alone:
        print(gofr(estimate, truth))
        return
    step = round(1000 / metres)
    print(*scores(estimate, truth, metres))
    print(*scores(blocks(estimate, step), blocks(truth, step), metres * step))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--gofr" in sys.argv)
