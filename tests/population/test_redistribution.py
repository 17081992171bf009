"""Random zones, weights and nodata, against NumPy and exactextract."""

import numpy as np
import pytest
import rasterio.features
import shapely
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource
from exactextract.raster import NumPyRasterSource

from support import in_metres

HEIGHT, WIDTH = 45, 61
METHODS = {
    "area": {},
    "weighted": {"weight": "weights"},
    "tiny": {"weight": "tiny"},
    "huge": {"weight": "huge"},
    "density": {"weight": "density"},
    "mask": {"mask": "mask"},
    "everything": {"weight": "weights", "mask": "mask", "exclude": "water"},
}


def voronoi(random, count):
    box = shapely.box(0, 0, WIDTH, HEIGHT)
    representative_cells = shapely.multipoints(random.uniform(0, [WIDTH, HEIGHT], (count, 2)))
    return shapely.intersection(
        shapely.get_parts(shapely.voronoi_polygons(representative_cells, extend_to=box)), box
    )


def covered_sums(cells, shapes):
    raster = NumPyRasterSource(np.flipud(cells).astype(float), 0, 0, WIDTH, HEIGHT)
    features = JSONFeatureSource([{"geometry": shapely.geometry.mapping(x)} for x in shapes])
    return np.array([x["properties"]["sum"] for x in exact_extract(raster, features, "sum")])


@pytest.fixture(scope="module", params=[(1, 7), (1, 256), (2, 16)], ids=str)
def case(request, new_project):
    seed, tile = request.param
    random, project = np.random.default_rng(seed), new_project(f"random_{seed}_{tile}")
    project.sources, project.targets = voronoi(random, 25), voronoi(random, 90)
    project.people = random.uniform(0, 1e6, 25)
    project.zone = rasterio.features.rasterize(
        zip(project.sources, range(25), strict=True), (HEIGHT, WIDTH)
    )
    weights = random.lognormal(0, 2, (HEIGHT, WIDTH)) * (random.random((HEIGHT, WIDTH)) > 0.3)
    weights[random.random(weights.shape) < 0.15] = np.nan
    weights[project.zone == 0], weights[project.zone == 1], weights[:16, :16] = 0, np.nan, np.nan
    mask = np.where(random.random(weights.shape) < 0.6, 1e-9, np.nan) * (project.zone != 2)
    water = (random.random(weights.shape) < 0.1) | (project.zone == 3)
    project.arrays = weights, mask, water
    return project.write(
        grid={"like": "weights", "tile": tile},
        zones={
            "sources": project.zones(
                "s.gpkg", {f"{n:02}": x for n, x in enumerate(project.sources)}, project.people
            ),
            "targets": project.zones(
                "t.gpkg", {f"{n:02}": x for n, x in enumerate(project.targets)}
            ),
        },
        layers={
            "weights": project.raster("weights.tif", weights) | {"missing": "empty"},
            "tiny": project.raster("tiny.tif", weights * 1e-28) | {"missing": "empty"},
            "huge": project.raster("huge.tif", weights * 1e28) | {"missing": "empty"},
            "density": project.raster("density.tif", weights, "intensive") | {"missing": "empty"},
            "mask": project.raster("mask.tif", mask) | {"missing": "empty"},
            "gappy": project.raster("gappy.tif", weights) | {"missing": "unknown"},
            "water": project.raster("water.tif", water, "cover"),
        },
        population={"from": "sources", "methods": METHODS},
    ).run()


def expected(case, method):
    """The map and each zone's fallback, the slow way."""
    weights, mask, water = case.arrays
    settings, area = METHODS[method], np.ones(weights.shape)
    base = np.nan_to_num(weights) if "weight" in settings else area
    kept = base * (mask > 0 if "mask" in settings else 1) * (~water if "exclude" in settings else 1)
    choices = {None: kept, "unmasked": base * ("weight" in settings), "area": area}
    cells, fallbacks = np.zeros(weights.shape), []
    for zone, people in enumerate(case.people):
        inside = case.zone == zone
        fallbacks.append(next(name for name, x in choices.items() if x[inside].sum() > 0))
        chosen = choices[fallbacks[-1]][inside]
        cells[inside] = people * chosen / chosen.sum()
    return cells, fallbacks


@pytest.mark.parametrize("method", METHODS)
def test_map_and_fallbacks_match_numpy_at_any_tile_size_and_scale(case, method):
    cells, fallbacks = expected(case, method)
    np.testing.assert_allclose(case.map(method), cells, rtol=1e-6)
    ledger = case.frame(
        "select * from population_ledger where method = %s order by zone_id", method
    )
    assert list(ledger.fallback) == fallbacks
    np.testing.assert_allclose(ledger.placed, case.people, rtol=1e-6)


def test_other_levels_are_read_by_exact_cover(case):
    query = (
        "select * from zone_estimates where (method, level) = ('weighted', 'targets') order by 4"
    )
    wanted = covered_sums(case.map("weighted"), case.targets)
    np.testing.assert_allclose(case.frame(query).estimate, wanted, rtol=1e-5, atol=1e-3)


def test_population_within_is_read_by_exact_cover(case):
    ring = shapely.Point(30.3, 20.7).buffer(19) - shapely.Point(28, 22).buffer(4.4)
    shapes = [
        ring,
        shapely.box(-5, -5, 99, 99),
        shapely.box(40.2, 30.2, 40.4, 30.9),
        *case.targets[:5],
    ]
    query = "select population_within(st_geomfromtext(%s, 3035), 'weighted')"
    found = [case.value(query, in_metres(shape).wkt) for shape in shapes]
    np.testing.assert_allclose(found, covered_sums(case.map("weighted"), shapes), rtol=1e-5)


def test_zonal_sums_skip_nodata(case):
    weights = case.arrays[0].astype(np.float32)
    query = """
        select sum(cells), sum(total) from tiles, {}(rast, 'study', 'sources', tile_x, tile_y)
        where layer_id = 'gappy' and zone_id = %s
    """
    by_cover = covered_sums(weights, case.sources)
    for zone in range(25):
        inside = weights[(case.zone == zone) & ~np.isnan(weights)].astype(float)
        [(cells, total)] = case.rows(query.format("zone_sums"), f"{zone:02}")
        assert (cells or 0) == len(inside)
        assert total == (pytest.approx(inside.sum(), rel=1e-12) if len(inside) else None)
        [(_, total)] = case.rows(query.format("covered_sums"), f"{zone:02}")
        assert (total or 0) == pytest.approx(by_cover[zone], rel=1e-5, abs=1e-6)


def test_without_validation_the_last_method_is_the_default(case):
    assert case.rows("select method from population_methods where is_default") == [("everything",)]
