"""The industrial classifier's window features for Castellón, against scipy.ndimage."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from benchmarks.kit import STUDIES, Bench, seconds, show
from ecumene.geo.grid import Array, Grid
from ecumene.ingest.layers import tiling_of
from ecumene.ingest.sources import FileSource
from ecumene.pipeline import check
from ecumene.study.layers import FileLayer
from ecumene.study.read import read_study
from ecumene.workflows.industrial.methods.features import BuiltCells, Windows, features
from ecumene.workflows.industrial.plan import windows_for

STUDY = STUDIES / "castellon" / "study.yml"
STRIP = 25  # rows: scipy's medians are slow, so they are timed on three strips and scaled up


def measure(_bench: Bench) -> None:
    if not STUDY.exists():
        print(f"  skipped: there is no {STUDY}")
        return
    study = read_study(STUDY)
    assert study.industrial is not None
    grid = check(STUDY).grid
    recipe = windows_for(study.industrial, grid)
    fraction, height = (_whole(study.layers[name], grid) for name in ("fraction", "height"))

    def ours(fraction: Array, height: Array) -> None:
        for patch in _patches(fraction, height, grid, recipe):
            features(patch, grid, recipe)

    sparse = seconds(lambda: ours(fraction, height), repeats=2)  # the first compiles
    means, medians = _peer_seconds(fraction, height, grid, recipe)
    show("scipy.ndimage: means and standard deviations", means, "s")
    show(f"scipy.ndimage: medians, scaled up from {3 * STRIP} rows", medians, "s")
    show(f"all {len(recipe.names)} features of the built cells, also on one core", sparse, "s")
    show("window features, times faster", (means + medians) / sparse, "×", at_least=5)
    show("the same, were scipy's medians free", means / sparse, "×")

    # Most of that gain comes from skipping unbuilt cells, so here is a case with none to skip.
    grid = Grid(grid.wkt, grid.west, grid.north, grid.cell_width, grid.cell_height, 512, 512)
    fraction, height = np.random.default_rng(0).uniform(0.1, 1, (2, 512, 512)).astype(np.float32)
    dense = seconds(lambda: ours(fraction, height), repeats=2)
    peer = sum(_peer_seconds(fraction, height, grid, recipe))
    show("times faster on generated land that is all built", peer / dense, "×")


def _whole(spec: object, grid: Grid) -> Array:
    assert isinstance(spec, FileLayer) and spec.file
    cells = np.zeros((grid.height, grid.width), np.float32)
    for tile, values in tiling_of(FileSource(STUDY.parent / spec.file), spec).tiles(grid):
        window = grid.window(tile)
        cells[grid.extent.overlap(window)] = np.nan_to_num(values[window.overlap(grid.extent)])
    return cells


def _patches(fraction: Array, height: Array, grid: Grid, recipe: Windows) -> Iterator[BuiltCells]:
    for tile in grid.tiles():
        rows, cols = np.nonzero(fraction[grid.extent.overlap(grid.window(tile))])
        if len(rows):
            around = grid.extent.overlap(recipe.around(grid, tile))
            yield BuiltCells(tile, rows, cols, fraction[around], height[around])


def _peer_seconds(
    fraction: Array, height: Array, grid: Grid, recipe: Windows
) -> tuple[float, float]:
    """The means and the medians of the usual script: each filter over each whole layer."""
    area = fraction * np.float32(grid.cell_width * grid.cell_height)
    layers = [area, fraction, height, area * height]
    window, *scales = (round(side / grid.cell_width) for side in (recipe.window, *recipe.scales))

    def means() -> None:
        for layer in layers:
            mean = ndimage.uniform_filter(layer, window)
            np.sqrt(np.abs(ndimage.uniform_filter(layer**2, window) - mean**2))
        for layer in layers[1:]:
            for side in scales:
                ndimage.uniform_filter(layer, side)

    tops = [grid.height * quarter // 4 for quarter in (1, 2, 3)]
    parts = [layer[top : top + STRIP] for layer in layers for top in tops]
    medians = seconds(lambda: [ndimage.median_filter(part, window) for part in parts])
    return seconds(means), medians * grid.height / (len(tops) * STRIP)
