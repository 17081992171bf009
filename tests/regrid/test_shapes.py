"""Polygon, line and point layers of every kind and in several CRSs, against GEOS."""

import numpy as np
import pytest
import shapely
from pyproj import CRS

from ecumene.demo.files import write_shapes
from ecumene.geo import kinds
from ecumene.geo.grid import Grid, transformer
from ecumene.ingest.layers import tiling_of
from ecumene.ingest.sources import FileSource
from ecumene.study.layers import FileLayer
from support import LAEA, grid_of, in_metres

HEIGHT, WIDTH = 11, 14
KINDS = ["extensive", "intensive", "categorical", "cover", "year_built"]
SIZE = {"polygons": shapely.area, "lines": shapely.length, "points": shapely.get_num_coordinates}


def drawn(form, random):
    """Shapes in cell coordinates, which overlap one another and the grid's edge."""
    centres = random.uniform(-1, [WIDTH + 1, HEIGHT + 1], (25, 1, 2))
    corners = centres + random.normal(0, 1.5, (25, 3, 2))
    make = {"polygons": shapely.polygons, "lines": shapely.linestrings}
    return make.get(form, shapely.multipoints)(corners)


def whole(path, grid, **settings):
    spec = FileLayer(file=path.name, **settings)
    cells = np.full((grid.height, grid.width), kinds.KINDS[spec.kind].fill)
    for tile, values in tiling_of(FileSource(path), spec).tiles(grid):
        window = grid.window(tile)
        cells[grid.extent.overlap(window)] = values[window.overlap(grid.extent)]
    return cells


def by_geos(form, shapes, values, kind):
    y, x = np.indices((HEIGHT, WIDTH))
    boxes, size = shapely.box(x, y, x + 1, y + 1), SIZE[form]
    shared = size(shapely.intersection(boxes[..., None], shapes)).astype(float)
    total, classes = shared.sum(-1), np.unique(values)
    by_class = shared @ (values[:, None] == classes)
    if kind == "extensive":
        return shared @ (values / size(shapes))
    if kind == "cover":
        return shapely.area(boxes & shapely.union_all(shapes)) if form == "polygons" else total > 0
    if kind == "year_built":
        half = np.cumsum(by_class, -1) >= total[..., None] / 2
        return classes[half.argmax(-1)] * (total > 0)
    cells = (
        classes[by_class.argmax(-1)] if kind == "categorical" else shared @ values / (total + 1e-30)
    )
    return np.where(total > 0, cells, np.nan)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", SIZE)
@pytest.mark.parametrize(("crs", "tile"), [(LAEA, 4), ("EPSG:4326", 5), ("ESRI:54009", 16)])
def test_each_kind_matches_geos(tmp_path, crs, tile, form, kind):
    random = np.random.default_rng(tile)
    shapes, values = drawn(form, random), random.choice([1950.0, 1980, 2001, 2020], 25)
    move = transformer(CRS(LAEA), CRS(crs)).transform
    stored = shapely.transform(in_metres(shapes), move, interleaved=False)
    write_shapes(tmp_path / "f.fgb", crs, stored, {"v": values})
    value = None if kind == "cover" else "v"
    found = whole(tmp_path / "f.fgb", grid_of(HEIGHT, WIDTH, tile), kind=kind, value=value)
    np.testing.assert_allclose(
        found,
        by_geos(form, shapes, values, kind),
        rtol=1e-4,
        atol=0.1 if kind == "extensive" else 1e-4,
    )


def test_an_extensive_layer_keeps_its_sum_whatever_its_shapes(tmp_path):
    shapes = [
        shapely.Polygon([(1, 1), (3, 3), (3, 1), (1, 3)]),  # a bow tie
        shapely.Polygon([(4, 4), (6, 4), (5, 4)]),  # collapsed to a line on a cell edge
        shapely.box(7, 7, 7.0001, 7.0001),
        shapely.GeometryCollection([shapely.box(8, 1, 9, 2), shapely.Point(2, 9)]),
        shapely.LineString([(0, HEIGHT), (WIDTH, HEIGHT), (WIDTH, 0), (0, 0)]),  # the grid's edge
        shapely.Point(WIDTH, HEIGHT),
    ]
    write_shapes(tmp_path / "f.gpkg", LAEA, in_metres(shapes), {"v": 2.0 ** np.arange(6)})
    cells = whole(tmp_path / "f.gpkg", grid_of(HEIGHT, WIDTH, 4), kind="extensive", value="v")
    assert cells.sum() == pytest.approx(63)


def test_a_buffer_is_in_metres_also_on_a_grid_in_degrees(tmp_path):
    write_shapes(tmp_path / "f.gpkg", "EPSG:4326", [shapely.Point(10.01, 60.01)], {})
    grid = Grid.covering((10, 60, 10.02, 60.02), CRS(4326), 0.001)
    cells = whole(tmp_path / "f.gpkg", grid, kind="cover", buffer=300)
    assert (cells * grid.cell_areas(grid.extent)).sum() == pytest.approx(np.pi * 300**2, rel=0.01)


@pytest.mark.parametrize(
    "grid",
    [
        Grid.covering((-58.5, -34.7, -58.3, -34.5), CRS(4326), 0.02),
        Grid.covering((360_000, 6_160_000, 380_000, 6_180_000), CRS(32721), 2000),
    ],
    ids=["degrees", "UTM"],
)
def test_a_file_of_the_whole_world_gives_only_what_lies_on_the_grid(tmp_path, grid):
    world, antipodes = shapely.box(-180, -90, 180, 90), shapely.box(110, -40, 150, -10)
    write_shapes(tmp_path / "f.gpkg", "EPSG:4326", [world, antipodes], {"v": [1.0, 9.0]})
    assert (whole(tmp_path / "f.gpkg", grid, kind="intensive", value="v") == 1).all()


def test_a_line_over_the_180th_meridian_goes_the_short_way(tmp_path):
    line = shapely.LineString([(179.5, -16.75), (-179.5, -16.75)])
    write_shapes(tmp_path / "f.gpkg", "EPSG:4326", [line], {})
    grid = Grid.covering((179, -17, 181, -16.5), CRS(4326), 0.5)
    assert whole(tmp_path / "f.gpkg", grid, kind="extensive").tolist() == [[0, 0.5, 0.5, 0]]
