"""Where shapes meet cells, against exactextract, rasterio and GEOS."""

import numpy as np
import pytest
import rasterio.features
import shapely
from affine import Affine
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource
from exactextract.raster import NumPyRasterSource

from ecumene.geo import scan
from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.grid import Window
from support import grid_of

WINDOW = Window(5, 3, 17, 23)
CELLS = WINDOW.height * WINDOW.width
SEEDS = range(8)


def polygons(seed):
    """Valid shapes with holes and many parts, past the window's edges. Some follow cell edges."""
    random = np.random.default_rng(seed)
    corners = random.uniform(-3, 30, (6, 9, 2))
    corners[:2] = corners[:2].round()
    corners[2] = 10 + corners[2] / 50
    return shapely.make_valid(shapely.polygons(corners), method="structure", keep_collapsed=False)


def painted(spans, owner):
    return spans.take(spans.owner == owner).total(CELLS).reshape(WINDOW.height, WINDOW.width)


@pytest.mark.parametrize("seed", SEEDS)
def test_exact_cover_matches_exactextract(seed):
    shapes, (row, col, height, width) = polygons(seed), WINDOW
    raster = NumPyRasterSource(np.ones((height, width)), col, row, col + width, row + height)
    features = JSONFeatureSource([{"geometry": x.__geo_interface__} for x in shapes])
    spans = scan.covered(shapes, WINDOW)
    for owner, found in enumerate(exact_extract(raster, features, ["cell_id", "coverage"])):
        wanted = np.zeros(CELLS)
        wanted[found["properties"]["cell_id"]] = found["properties"]["coverage"]
        np.testing.assert_allclose(
            painted(spans, owner), wanted.reshape(height, -1)[::-1], atol=1e-6
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_cell_centres_match_rasterio(seed):
    place = Affine.translation(WINDOW.col, WINDOW.row)
    for shape in polygons(seed)[2:]:
        wanted = rasterio.features.rasterize([shape], WINDOW[2:], transform=place)
        np.testing.assert_array_equal(painted(scan.centred(np.array([shape]), WINDOW), 0), wanted)


def test_a_centre_on_a_border_goes_to_exactly_one_zone():
    corners = [(x + 0.5, y + 0.5) for x in range(-4, 32, 4) for y in range(-4, 32, 4)]
    triangles = shapely.get_parts(shapely.delaunay_triangles(shapely.multipoints(corners)))
    assert (scan.centred(triangles, WINDOW).total(CELLS) == 1).all()


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_line_lengths_match_geos(seed):
    lines = shapely.linestrings(np.random.default_rng(seed).uniform(-3, 30, (3, 5, 2)))
    y, x = np.indices(WINDOW[2:]) + np.array(WINDOW[:2])[:, None, None]
    spans = scan.crossed(lines, WINDOW)
    for owner, line in enumerate(lines):
        wanted = shapely.length(shapely.intersection(line, shapely.box(x, y, x + 1, y + 1)))
        np.testing.assert_allclose(painted(spans, owner), wanted, atol=1e-9)


@pytest.mark.parametrize("size", [4, 7, 256])
def test_bands_and_tiles_lose_no_area(size):
    shapes, grid = polygons(0), grid_of(21, 26, size)
    areas = np.zeros(len(shapes))
    for y, members in scan.by_band(shapes, grid).items():
        for spans in scan.covered(shapes[members], scan.band(grid, y)).by_tile(grid).values():
            assert (spans.start % size + spans.length <= size).all()
            np.add.at(areas, members[spans.owner], spans.length * spans.share)
    np.testing.assert_allclose(areas, shapely.area(shapes & shapely.box(0, 0, 26, 21)))


def test_moving_in_batches_keeps_every_shape_in_its_place(monkeypatch):
    monkeypatch.setattr(scan, "BATCH", 20)
    shapes = np.append(polygons(1), None)
    moved = scan.moved(shapes, lambda x, y: (x + 1, y))
    assert len(list(scan.batches(shapes))) > 2
    np.testing.assert_allclose(
        shapely.bounds(moved), shapely.bounds(shapes) + np.array([1, 0, 1, 0])
    )


@pytest.mark.parametrize(
    ("west", "east", "wanted"),
    [
        (179, -178, [(179, 180), (-180, -178)]),
        (179, 182, [(179, 180), (-180, -178)]),
        (200, 210, [(-160, -150)]),
        (-180, 180, [(-180, 180)]),
        (-100, 100, [(-100, 100)]),
    ],
)
def test_shapes_are_cut_at_the_180th_meridian(west, east, wanted):
    [cut] = cut_at_antimeridian(np.array([shapely.box(west, 0, east, 1)]))
    assert cut.equals(shapely.MultiPolygon([shapely.box(a, 0, b, 1) for a, b in wanted]))
