import numpy as np
import pytest
import shapely
from shapely import box

from ecumene.geo.grid import Window
from ecumene.workflows.imagery.methods.labels import share_tiles, shares
from support import grid_of


def test_overlaps_count_once():
    polygons = np.array([box(0, 0, 1.5, 1), box(1.2, 0, 1.8, 1), box(0.5, 1.5, 1, 2)])
    expected = np.array([[1, 0.8, 0], [0.25, 0, 0]])
    assert shares(polygons, Window(0, 0, 2, 3), 10, 10) == pytest.approx(expected)


def test_shares_equal_the_mean_of_a_fine_raster():
    random = np.random.default_rng(0)
    discs = shapely.buffer(shapely.points(random.uniform(0, 16, (30, 2))), random.uniform(0, 2, 30))
    polygons = shapely.difference(discs, shapely.buffer(discs, -0.6))  # with holes
    y, x = np.meshgrid(
        3 + (np.arange(63) + 0.5) / 7, 2 + (np.arange(110) + 0.5) / 10, indexing="ij"
    )
    fine = shapely.contains_xy(shapely.union_all(polygons), x, y)
    expected = fine.reshape(9, 7, 11, 10).mean(axis=(1, 3))
    assert shares(polygons, Window(3, 2, 9, 11), 10, 7) == pytest.approx(expected)


def test_only_cells_wholly_in_the_area_are_known():
    grid = grid_of(4, 12, tile_size=4)
    tiles = dict(share_tiles(np.array([box(3.37, 0, 5, 1)]), np.array([box(1, 0, 6.5, 4)]), grid))
    assert list(tiles) == [(0, 0), (1, 0)]
    first_row = np.hstack(list(tiles.values()))[0]
    assert first_row == pytest.approx([np.nan, 0, 0, 0.63, 1, 0, np.nan, np.nan], nan_ok=True)
