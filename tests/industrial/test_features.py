from dataclasses import replace

import numpy as np
import pytest
from pyproj import CRS

from ecumene.geo.grid import Grid, Tile
from ecumene.study.workflows.industrial import Industrial
from ecumene.workflows.industrial.methods.features import BuiltCells, Windows, features
from ecumene.workflows.industrial.plan import block_metres, windows_for
from support import grid_of


def described(fraction, height, grid, recipe):
    """Each feature by name, as a map that is NaN where nothing is built."""
    found = np.full((*fraction.shape, len(recipe.names)), np.nan)
    for tile in grid.tiles():
        place, around = grid.window(tile), grid.extent.overlap(recipe.around(grid, tile))
        rows, cols = np.nonzero(fraction[grid.extent.overlap(place)] > 0)
        patch = BuiltCells(tile, rows, cols, fraction[around], height[around])
        found[rows + place.row, cols + place.col] = features(patch, grid, recipe)
    return dict(zip(recipe.names, found.transpose(2, 0, 1), strict=True))


def test_the_paper_has_sixteen_features():
    assert len(set(Windows(300, []).names)) == 16


@pytest.mark.parametrize(
    ("cell", "keys", "scales", "block"),
    [
        (12, {}, [36, 84, 180, 372, 756], 1000),
        (100, {}, [700, 1500, 3100, 6300], 1000),  # three cells are the main window already
        (250, {}, [750, 1750, 3750, 7750, 15_800], 2500),
        (250, {"scales": 900, "block": 500}, [900], 500),
        (12, {"scales": []}, [], 1000),
    ],
)
def test_default_windows_and_blocks_follow_the_cell(cell, keys, scales, block):
    labels = {"file": "atlas.gpkg", "scheme": "urban_atlas"}
    settings = Industrial(fraction="f", height="h", labels=labels, **keys)
    grid = replace(grid_of(9, 9), cell_width=cell, cell_height=cell)
    assert windows_for(settings, grid) == (300, scales, [])
    assert block_metres(settings, grid) == block


def test_unbuilt_cells_count_as_zero_and_cells_off_the_grid_do_not_count():
    fraction = np.array([[0.5, 0.0, 1.0], [0.25, np.nan, 1.0]], np.float32)
    height = np.array([[8.0, 99.0, np.nan], [4.0, 99.0, 3.0]], np.float32)
    maps = described(fraction, height, grid_of(2, 3), Windows(300, []))
    corner = {name: cells[0, 0] for name, cells in maps.items()}
    assert corner["area"] == pytest.approx(5000)
    assert corner["volume"] == pytest.approx(40_000)
    # The window holds the heights 8, 4, 0 and 0.
    assert corner["height_mean_300m"] == 3
    assert corner["height_median_300m"] == 2
    assert corner["height_std_300m"] == pytest.approx(11**0.5)
    assert maps["height"][0, 2] == 0


@pytest.mark.parametrize(("built", "tile_size"), [(0.2, 8), (0.55, 16), (1, 8), (0.8, 256)])
def test_every_feature_matches_the_slow_way_across_tile_edges(built, tile_size):
    random = np.random.default_rng(1)
    fraction = random.uniform(0.1, 1, (30, 37)).round(1) * (random.random((30, 37)) < built)
    height = random.uniform(3, 40, fraction.shape) * (fraction > 0)
    fraction, height = fraction.astype(np.float32), height.astype(np.float32)
    maps = described(fraction, height, grid_of(30, 37, tile_size), Windows(700, [100, 2100]))
    layers = {"fraction": fraction, "height": height}
    layers |= {"area": fraction * 1e4, "volume": fraction * 1e4 * height}
    cells = np.argwhere(fraction > 0)
    for name, found in maps.items():
        layer, statistic, side = [*name.split("_"), "mean", "100m"][:3]
        reach = int(side[:-1]) // 200
        boxes = (
            layers[layer][max(r - reach, 0) : r + reach + 1, max(c - reach, 0) : c + reach + 1]
            for r, c in cells
        )
        expected = [getattr(np, statistic)(box.astype(float)) for box in boxes]
        np.testing.assert_allclose(found[*cells.T], expected, 1e-5, 1e-4, err_msg=name)


def test_a_window_keeps_its_metres_on_a_grid_in_degrees():
    # At 60° north these cells are 56 m wide and 111 m high, so 300 m is 5 columns and 3 rows.
    equator = Grid(CRS(4326).to_wkt(), 10, 0, 0.001, 0.001, 9, 9)
    fraction = np.zeros((9, 9), np.float32)
    fraction[4, 4] = 1
    patch = BuiltCells(Tile(0, 0), np.array([4]), np.array([4]), fraction, fraction)
    recipe = Windows(300, [])
    for grid, cells in (equator, 9), (replace(equator, north=60), 15):
        found = dict(zip(recipe.names, features(patch, grid, recipe)[0], strict=True))
        assert found["fraction_mean_300m"] == pytest.approx(1 / cells)
