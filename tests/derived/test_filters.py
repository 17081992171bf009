from dataclasses import replace

import numpy as np
import pytest
from pyproj import CRS, Geod, Transformer
from scipy import ndimage

from ecumene.geo.focal import disc_mean, distance
from ecumene.geo.grid import Grid
from ecumene.geo.kinds import YEAR_BUILT
from ecumene.geo.metres import cell_sides, halo_for, row_hectares, square_side

DEGREES = Grid(CRS.from_epsg(4326).to_wkt(), 10, 61, 0.01, 0.01, 40, 48, tile_size=16)
WELLINGTON = Grid(CRS("ESRI:54009").to_wkt(), 14_700_000, -4_900_000, 1000, 1000, 40, 48, 16)


def scattered(shape, share):
    random = np.random.default_rng(0)
    return np.where(random.random(shape) < share, random.random(shape), 0).astype(np.float32)


@pytest.mark.parametrize("share", [0.002, 0.05, 0.9])
def test_distance_equals_scipy_on_oblong_cells(share):
    cells = scattered((60, 50), share)
    expected = np.minimum(ndimage.distance_transform_edt(cells == 0, (30, 20)), 400)
    assert distance(cells, (20, 30), 400) == pytest.approx(expected)


def test_signed_distance_is_negative_inside_and_ignores_nodata():
    cells = np.array([[np.nan, 1, 1, 1, 0, 0, 0, 0]])
    expected = [10, -25, -20, -10, 10, 20, 25, 25]
    assert distance(cells, (10, 10), 25, signed=True).tolist() == [expected]


def test_a_disc_holds_the_centres_on_its_rim_and_leaves_out_nodata():
    cells = np.array([[1, 2, 3], [4, 5, np.nan], [7, 8, 9]])
    means = disc_mean(cells, (10, 10), 10)
    assert means[1].tolist() == pytest.approx([17 / 4, 19 / 4, 17 / 3])
    assert disc_mean(cells, (10, 10), 1e6) == pytest.approx(np.full((3, 3), 39 / 8))
    assert np.array_equal(disc_mean(cells, (10, 10), 1), cells, equal_nan=True)


def test_years_become_the_land_built_by_a_year():
    years = np.array([0, 1990, 2000, 2001, np.nan], np.float32)
    assert np.array_equal(YEAR_BUILT.as_of(years, 2000), [0, 1, 1, 0, np.nan], equal_nan=True)
    assert YEAR_BUILT.as_of(years, None)[:4].tolist() == [0, 1, 1, 1]


def test_distances_in_degrees_are_geodesic_metres():
    cells = np.zeros((48, 40))
    cells[20, 5] = 1
    lon, lat = DEGREES.to_world(*np.meshgrid(np.arange(40) + 0.5, np.arange(48) + 0.5))
    *_, true = Geod(ellps="WGS84").inv(lon, lat, lon * 0 + lon[20, 5], lat * 0 + lat[20, 5])
    ours = distance(cells, cell_sides(DEGREES, DEGREES.extent), 1e6)
    assert ours == pytest.approx(true, rel=0.003)


def test_distances_and_discs_are_true_where_mollweide_is_sheared():
    cells, sides = scattered((48, 40), 0.01), cell_sides(WELLINGTON, WELLINGTON.extent)
    x, y = WELLINGTON.to_world(*np.meshgrid(np.arange(40) + 0.5, np.arange(48) + 0.5))
    lon, lat = Transformer.from_crs(WELLINGTON.crs, 4326, always_xy=True).transform(x, y)
    ends = np.broadcast_arrays(lon[..., None], lat[..., None], lon[cells > 0], lat[cells > 0])
    true = Geod(ellps="WGS84").inv(*ends)[2]
    assert distance(cells, sides, 1e6) == pytest.approx(true.min(axis=2), rel=0.02)

    one = cells * (cells == cells.max())
    within, metres = disc_mean(one, sides, 8000) > 0, true[..., cells[cells > 0].argmax()]
    assert within[metres < 7900].all() and not within[metres > 8100].any()
    assert square_side(WELLINGTON) == pytest.approx(1000, rel=0.005)


@pytest.mark.parametrize("epsg, north, metres", [(32631, 6.6e6, 100), (3857, 8.4e6, 50.1)])
def test_a_projection_keeps_its_metres_only_if_they_are_true(epsg, north, metres):
    grid = Grid(CRS.from_epsg(epsg).to_wkt(), 5e5, north, 100, 100, 10, 10)
    assert cell_sides(grid, grid.extent)[:, :2] == pytest.approx(metres, abs=0.1 * (epsg == 3857))


def test_hectares_follow_the_latitude_in_degrees_and_are_even_in_a_true_projection():
    true = DEGREES.cell_areas(DEGREES.extent)[:, :1] / 10_000
    tall = replace(DEGREES, height=480)
    assert row_hectares(tall, DEGREES.extent) == pytest.approx(true)
    utm = Grid(CRS.from_epsg(32631).to_wkt(), 6e5, 6.6e6, 50, 50, 10, 4000)
    assert np.unique(row_hectares(utm, utm.extent)) == pytest.approx([0.25], rel=1e-3)


@pytest.mark.parametrize("function", [distance, disc_mean])
@pytest.mark.parametrize("grid", [DEGREES, WELLINGTON])
def test_tiles_have_no_seams(function, grid):
    cells, halo = scattered((48, 40), 0.01), halo_for(grid, 5000)
    whole = function(cells, cell_sides(grid, grid.extent), 5000)
    padded = np.pad(cells, (halo, halo + 16), constant_values=np.nan)
    for tile, expected in grid.split(whole):
        row, col, size, _ = grid.window(tile)
        part = padded[row : row + size + 2 * halo, col : col + size + 2 * halo]
        ours, known = function(part, cell_sides(grid, tile), 5000, halo), ~np.isnan(expected)
        assert ours[known] == pytest.approx(expected[known])
