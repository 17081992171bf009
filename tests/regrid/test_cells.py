"""Rasters from one grid onto another, against the overlaps that GEOS finds."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from affine import Affine
from pyproj import CRS, Geod

from ecumene.common.problems import InputError
from ecumene.geo import kinds
from ecumene.geo.grid import Grid, Window, transformer
from ecumene.geo.regrid import Raster, regrid

LONLAT, UTM, MOLLWEIDE = CRS(4326), CRS(32631), CRS("ESRI:54009")
KINDS = ["extensive", "intensive", "categorical", "cover", "year_built"]


def raster(values, crs, transform):
    def read(window):
        row, col, height, width = window
        return values[row : row + height, col : col + width].astype(float)

    return Raster(crs, transform, *values.shape, read)


def near(lon, lat, crs, cell):
    x, y = transformer(LONLAT, crs).transform(lon, lat)
    return Affine(cell, 0, x, 0, -cell, y)


def corners(source, crs):
    x, y = source.transform @ np.meshgrid(np.arange(source.width + 1), np.arange(source.height + 1))
    return transformer(source.crs, crs).transform(x, y)


def around(source, crs, cell, tile=256):
    x, y = corners(source, crs)
    x = x % 360 if crs.is_geographic and np.ptp(x) > 300 else x
    return Grid.covering((x.min(), y.min(), x.max(), y.max()), crs, cell, tile)


def whole(source, grid, kind):
    cells = np.full((grid.height, grid.width), np.nan)
    for tile, values in regrid(source, grid, kinds.KINDS[kind]):
        window = grid.window(tile)
        cells[grid.extent.overlap(window)] = values[window.overlap(grid.extent)]
    return cells


def by_geos(source, grid, kind):
    points = np.stack(grid.to_cells(*corners(source, grid.crs)), -1)
    rings = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], 2)
    values = source.read(Window(0, 0, source.height, source.width)).ravel()
    quads, values = shapely.polygons(rings).ravel()[~np.isnan(values)], values[~np.isnan(values)]
    y, x = np.indices((grid.height, grid.width)).reshape(2, -1)
    boxes = shapely.box(x, y, x + 1, y + 1)
    cell, quad = shapely.STRtree(quads).query(boxes)
    shared = np.zeros((len(boxes), len(quads)))
    shared[cell, quad] = shapely.area(shapely.intersection(boxes[cell], quads[quad]))
    area, classes = shared.sum(1), np.unique(values)
    by_class = shared @ (values[:, None] == classes)
    half = np.cumsum(by_class * (classes > 0), 1) >= area[:, None] / 2
    cells = {
        "extensive": shared @ (values / shapely.area(quads)),
        "intensive": shared @ values / np.maximum(area, 1e-30),
        "cover": shared @ values,
        "categorical": classes[by_class.argmax(1)],
        "year_built": classes[half.argmax(1)] * half[:, -1],
    }[kind]
    return np.where(area > 1e-9, cells, np.nan).reshape(grid.height, -1)


def random_values(kind, shape=(9, 11)):
    random = np.random.default_rng(KINDS.index(kind))
    classes = {"categorical": [1, 2, 7], "year_built": [0, 1990, 2005]}.get(kind)
    values = random.choice(classes, shape) if classes else random.random(shape)
    return np.where(random.random(shape) < 0.15, np.nan, values * (random.random(shape) > 0.2))


CASES = {
    "coarser": (MOLLWEIDE, near(4, 51, MOLLWEIDE, 100), UTM, 230),
    "finer": (MOLLWEIDE, near(4, 51, MOLLWEIDE, 100), UTM, 70),
    "from degrees": (LONLAT, near(4, 51, LONLAT, 0.001), UTM, 100),
    "to degrees": (UTM, near(4, 51, UTM, 100), LONLAT, 0.0013),
    "same CRS": (UTM, near(4, 51, UTM, 100), UTM, 137),
    "rotated": (UTM, near(4, 51, UTM, 100) @ Affine.rotation(25), UTM, 100),
    "south up": (UTM, near(4, 51, UTM, 100) @ Affine.scale(1, -1), UTM, 137),
    "over the meridian": (LONLAT, near(179.995, -17, LONLAT, 0.001), CRS(32760), 120),
    "onto the meridian": (CRS(32760), near(179.995, -17, CRS(32760), 100), LONLAT, 0.0013),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case", CASES)
def test_each_kind_matches_geos_at_any_tile_size(case, kind):
    crs, transform, target, cell = CASES[case]
    source = raster(random_values(kind), crs, transform)
    grid = around(source, target, cell)
    wanted = by_geos(source, grid, kind)
    for size in 5, 32:
        found = whole(source, replace(grid, tile_size=size), kind)
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("cell", [250, 1000, 3000])
def test_counts_from_mollweide_to_utm_keep_their_sum_with_no_stripes(cell):
    source = raster(np.ones((40, 40)), MOLLWEIDE, near(4, 51, MOLLWEIDE, 1000))
    cells = whole(source, around(source, UTM, cell, 64), "extensive")
    assert np.nansum(cells) == pytest.approx(1600, rel=1e-6)
    middle = cells[tuple(slice(n // 3, 2 * n // 3) for n in cells.shape)]
    assert np.ptp(middle) < 1e-3 * middle.mean()
    assert middle.mean() == pytest.approx((cell / 1000) ** 2, rel=0.01)


def test_ones_summed_two_by_two_are_exactly_four():
    source = raster(np.ones((601, 601)), UTM, Affine(50, 0, 500_000, 0, -50, 5_600_000))
    cells = whole(source, around(source, UTM, 100), "extensive")
    assert (cells[:300, :300] == 4).all()
    assert cells.sum() == 601**2


@pytest.mark.parametrize(
    ("crs", "bounds", "cell"),
    [
        (LONLAT, (0, -90, 360, 90), 7.5),
        (CRS(4269), (-180, -90, 180, 90), 7.5),
        (MOLLWEIDE, (-18.1e6, -9.1e6, 18.1e6, 9.1e6), 500_000),
    ],
    ids=["0 to 360", "another datum", "Mollweide"],
)
@pytest.mark.parametrize("tile", [16, 256])
def test_a_world_raster_is_counted_once(crs, bounds, cell, tile):
    source = raster(np.ones((60, 180)), LONLAT, Affine(2, 0, -180, 0, -2, 60))
    cells = whole(source, Grid.covering(bounds, crs, cell, tile), "extensive")
    assert np.nansum(cells) == pytest.approx(60 * 180, rel=1e-5)


@pytest.mark.parametrize(
    ("crs", "transform", "shape"),
    [
        (LONLAT, Affine(0.1, 0, -180, 0, -0.1, -10), (150, 3600)),
        (MOLLWEIDE, Affine(10_000, 0, -18_040_000, 0, -10_000, -1_500_000), (150, 3608)),
    ],
    ids=["degrees", "Mollweide"],
)
def test_a_grid_on_the_meridian_draws_from_both_ends_of_a_world_raster(crs, transform, shape):
    values = np.ones(shape)
    values[:, shape[1] // 2 :] = 2
    grid = Grid.covering((700_000, 8_000_000, 940_000, 8_100_000), CRS(32760), 20_000)
    cells = whole(raster(values, crs, transform), grid, "intensive")
    np.testing.assert_allclose(cells[:, :4], 2)
    np.testing.assert_allclose(cells[:, -4:], 1)


def test_a_map_half_a_cell_off_the_grid_keeps_the_size_of_its_classes():
    values = np.random.default_rng(0).random((30, 30)) < 0.2
    source = raster(np.pad(values, 1), UTM, Affine(100, 0, 500_050, 0, -100, 5_600_000))
    cells = whole(source, around(source, UTM, 100, 8), "categorical")
    np.testing.assert_array_equal(cells[1:-1, 1:-2], values)


def test_measurements_taken_for_classes_are_refused():
    source = raster(np.arange(900).reshape(30, 30), UTM, near(4, 51, UTM, 10))
    with pytest.raises(InputError, match="kind: intensive"):
        whole(source, around(source, UTM, 100), "categorical")


@pytest.mark.parametrize(
    ("crs", "cell", "lat"),
    [(LONLAT, 0.01, 0), (LONLAT, 0.001, 70), (LONLAT, 0.5, -60), (CRS(3857), 500, 65),
     (UTM, 30, 51), (MOLLWEIDE, 1000, 51), (CRS(2263), 300, 41)],
)  # fmt: skip
def test_cell_areas_match_the_geodesic(crs, cell, lat):
    corner = near(-74 if lat == 41 else 4, lat, crs, cell)
    grid = Grid(crs.to_wkt(), corner.c, corner.f, cell, cell, 40, 40)
    areas = grid.cell_areas(grid.extent)
    for row, col in np.random.default_rng(0).integers(0, 40, (5, 2)):
        outline = shapely.get_coordinates(shapely.box(col, row, col + 1, row + 1).segmentize(0.05))
        lonlat = transformer(crs, LONLAT).transform(*grid.to_world(*outline.T))
        area, _ = Geod(ellps="WGS84").polygon_area_perimeter(*lonlat)
        assert areas[row, col] == pytest.approx(abs(area), rel=2e-5)
