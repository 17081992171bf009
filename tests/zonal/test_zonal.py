"""Zonal statistics against exactextract, on random polygons over layers with nodata."""

import json

import numpy as np
import pandas as pd
import psycopg
import pytest
import shapely
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource
from exactextract.raster import NumPyRasterSource
from pyproj import CRS, Geod

from ecumene import pipeline
from ecumene.demo.files import write_shapes
from ecumene.geo import scan
from ecumene.geo.grid import Grid
from ecumene.outputs.results import Results
from support import grid_of

HEIGHT, WIDTH, TILE = 40, 50, 16
GRIDS = {
    "metres": grid_of(HEIGHT, WIDTH),
    "degrees": Grid(CRS(4326).to_wkt(), 20, 70, 0.25, 0.25, WIDTH, HEIGHT),
}
STATISTICS = ["sum", "mean", "min", "max", "stddev"]


def polygons(random):
    """From a hundredth of a cell to most of the grid, some with holes, and some off its edge."""
    shapes = [shapely.box(16, 16, 32, 32), shapely.box(-10, 0, 10, 40), shapely.box(60, 0, 70, 9)]
    for size in np.geomspace(0.1, 40, 30):
        middle = random.random(2) * [WIDTH, HEIGHT]
        hull = shapely.multipoints(middle + size * (random.random((6, 2)) - 0.5)).convex_hull
        shapes.append(hull - hull.centroid.buffer(size * random.choice([0, 0.1])))
    return np.array(shapes)


@pytest.fixture(scope="module", params=GRIDS)
def case(request, new_project):
    """The study in metres has people, and that in degrees has only zones and layers."""
    project, grid = new_project(f"zonal_{request.param}"), GRIDS[request.param]
    random, shape = np.random.default_rng(3), (HEIGHT, WIDTH)
    gaps = random.random(shape) < 0.2
    gaps[:TILE, TILE : 2 * TILE] = True  # a tile that is not stored
    project.cells = {
        "heat": np.where(gaps, np.nan, random.normal(5, 20, shape)).astype(np.float32),
        "cover": np.where(gaps, np.nan, random.choice([0, 11, 40], shape)).astype(np.float32),
        "homes": random.integers(0, 4, shape).astype(np.float32),
    }
    project.grid, project.shapes = grid, scan.moved(polygons(random), grid.to_world)
    ids = [f"{n:02}" for n in range(len(project.shapes))]
    write_shapes(project.folder / "plots.gpkg", grid.wkt, project.shapes, {"id": ids})
    layers = {
        name: project.raster(f"{name}.tif", project.cells[name], kind, grid)
        for name, kind in (("heat", "intensive"), ("cover", "categorical"), ("homes", "extensive"))
    }
    for year, value in (2010, 1.0), (2020, 2.0):
        project.raster(f"rain_{year}.tif", np.full(shape, value), grid=grid)
    x, y = grid.to_world(1.5, 1.5)
    (project.folder / "shops.csv").write_text(f"x,y\n{x},{y}\n")
    layers["rain"] = {"file": "rain_{year}.tif", "kind": "intensive"}
    layers["shops"] = {
        "file": "shops.csv",
        "x": "x",
        "y": "y",
        "crs": grid.wkt,
        "kind": "extensive",
    }
    settings = {
        "grid": {"like": "heat", "tile": TILE},
        "zones": {"plots": {"file": "plots.gpkg", "id": "id"}},
        "layers": layers,
        "zonal": {"layers": ["heat", "cover", "rain", "shops"]},
    }
    project.people = None
    if request.param == "metres":
        project.people = project.cells["homes"] * 1000 / project.cells["homes"].sum()
        land = {"land": shapely.box(0, 0, WIDTH, HEIGHT)}
        settings["zones"]["land"] = project.zones("land.gpkg", land, [1000])
        settings["population"] = {"from": "land", "methods": {"homes": {"weight": "homes"}}}
    return project.write(**settings).run()


def true_areas(grid):
    if grid.crs.is_projected:
        return np.full((HEIGHT, WIDTH), 1e4)
    rows = (shapely.box(0, 70 - 0.25 * (n + 1), 0.25, 70 - 0.25 * n) for n in range(HEIGHT))
    areas = [Geod(ellps="WGS84").geometry_area_perimeter(x.segmentize(0.01))[0] for x in rows]
    return np.tile(np.array(areas)[:, None], WIDTH)


def peer(case, cells, operations, weights):
    features = [
        {"type": "Feature", "geometry": json.loads(shapely.to_geojson(x))} for x in case.shapes
    ]
    values, weights = (NumPyRasterSource(x, *case.grid.bounds) for x in (cells, weights))
    found = exact_extract(values, JSONFeatureSource(features), operations, weights=weights)
    return pd.DataFrame([x["properties"] for x in found])


def each_plot(case, function, layer):
    """A published function on each polygon, as the read-only login would ask."""
    query = (
        f"select to_char(n - 1, 'fm00') as zone_id, found.* from unnest(%s::text[]) "
        f"with ordinality as plots (geom, n), {function}(%s, geom::geometry) as found order by n"
    )
    shapes = shapely.set_srid(case.shapes, case.grid.crs.to_epsg())
    return case.frame(query, shapely.to_wkb(shapes, True, include_srid=True).tolist(), layer)


@pytest.mark.parametrize("by", ["table", "function"])
def test_statistics_are_those_of_exactextract(case, by):
    query = (
        "select * from zone_statistics where (layer, level) = ('heat', 'plots') order by zone_id"
    )
    ours = case.frame(query) if by == "table" else each_plot(case, "zonal_stats", "heat")
    heat, areas = case.cells["heat"], true_areas(case.grid)
    wanted = ["sum", "weighted_mean", "min", "max", "weighted_stdev"]
    theirs = peer(case, heat, [*wanted, "count"], areas).astype(float)
    theirs.loc[theirs.pop("count") == 0] = np.nan
    for column, operation in zip(STATISTICS, wanted, strict=True):
        np.testing.assert_allclose(ours[column].astype(float), theirs[operation], 1e-5, 2e-4)

    known = peer(case, heat * 0 + 1, ["weighted_sum"], areas).weighted_sum
    whole = peer(case, np.ones_like(heat), ["weighted_sum"], areas).weighted_sum
    on_grid = shapely.covers(shapely.box(*case.grid.bounds), case.shapes)
    np.testing.assert_allclose(ours.known_pct[on_grid], (100 * known / whole)[on_grid], 1e-5)
    assert ours.known_pct[1:3].tolist() == pytest.approx([50 * known[1] / whole[1], 0], rel=1e-4)

    if case.people is None:
        assert ours.people_mean.isna().all()
    else:
        theirs = peer(case, heat, ["weighted_mean"], case.people).weighted_mean.astype(float)
        np.testing.assert_allclose(ours.people_mean.astype(float), theirs, 1e-5, 1e-4)


@pytest.mark.parametrize("by", ["table", "function"])
def test_classes_are_those_of_exactextract(case, by):
    query = "select * from zone_classes where level = 'plots'"
    ours = case.frame(query) if by == "table" else each_plot(case, "zonal_classes", "cover")
    ours["zone"] = ours.zone_id.astype(int)
    assert set(ours["class"]) == {0, 11, 40}
    np.testing.assert_allclose(ours.groupby("zone").share_pct.sum(), 100)
    for code, rows in ours.groupby("class"):
        rows = rows.set_index("zone").reindex(range(len(case.shapes)), fill_value=None)
        holds = (case.cells["cover"] == code).astype(float)
        area = peer(case, holds, ["weighted_sum"], true_areas(case.grid)).weighted_sum
        np.testing.assert_allclose(rows.area_km2.fillna(0), area / 1e6, 1e-5, 1e-9)
        if case.people is None:
            assert rows.people.isna().all()
        else:
            people = peer(case, holds, ["weighted_sum"], case.people).weighted_sum
            np.testing.assert_allclose(rows.people.fillna(0), people, 1e-5, 1e-7)


def test_odd_polygons_give_an_answer(case):
    query = "select max, known_pct < 1 from zonal_stats('rain', %s::geometry)"
    for nothing in None, "SRID=4326;POLYGON EMPTY", "SRID=4326;POLYGON((0 0,1 0,1 1,0 0))":
        assert case.rows(query, nothing) == [(None, True)]
    world = "SRID=4326;POLYGON((-180 -90,180 -90,180 90,-180 90,-180 -90))"
    circle = "SRID=4326;CURVEPOLYGON(CIRCULARSTRING(-20 50,50 50,-20 50))"
    assert case.rows(query, world) == [(2, True)]
    assert case.rows(query, circle)[0][0] == 2


def test_a_year_is_read_as_it_was_known(case):
    query = "select mean, stddev from grids, zonal_stats('rain', geom, %s)"
    assert [case.rows(query, year) for year in (2015, None)] == [[(1, 0)], [(2, 0)]]
    with pytest.raises(psycopg.Error, match="no published layer rain for 2000"):
        case.rows(query, 2000)


def test_land_without_features_counts_as_zero(case):
    query = (
        "select sum, max, known_pct from zone_statistics where (layer, zone_id) = ('shops', '00')"
    )
    assert case.rows(query) == [(0, 0, 100)]
    assert case.value("select sum from grids, zonal_stats('shops', geom)") == pytest.approx(1)


def test_the_read_only_login_sees_the_listed_layers_alone(case):
    url = case.command("db", "url", "--read-only").stdout.strip()
    with psycopg.connect(url, autocommit=True) as reader:
        ask = f"select max from {case.name}.grids, {case.name}.zonal_stats(%s, geom)"
        assert reader.execute(ask, ["rain"]).fetchall() == [(2,)]
        layers = reader.execute(f"select distinct layer from {case.name}.zonal_tiles").fetchall()
        assert {x for (x,) in layers} == {"heat", "cover", "rain", "shops"}
        for layer, message in ("homes", "no published layer homes"), ("cover", "holds classes"):
            with pytest.raises(psycopg.Error, match=message):
                reader.execute(ask, [layer])
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.execute(f"select from {case.name}__raw.tiles")


def test_the_summary_and_report_show_the_layers(case):
    with Results(case.path) as results:
        titles = [str(getattr(x, "title", "")) for x in pipeline.summary(results)]
        page = pipeline.report(results)
    assert "Layers in zone_statistics" in titles
    assert "Statistics in plots" in page and "The share of each class in plots" in page


def test_the_sum_of_a_population_map_loses_nobody_to_the_sea(new_project):
    project, island = new_project("zonal_coast"), shapely.box(0.3, 0.3, 3.6, 2.6)
    project.write(
        zones={"island": project.zones("island.gpkg", {"a": island}, [100])},
        population={"from": "island", "methods": {"even": {}}},
        zonal={"layers": "even"},
    ).run()
    assert project.value("select sum from zone_statistics") == pytest.approx(100)
    query = "select sum from zones, zonal_stats('even', geom)"
    assert project.value(query) == pytest.approx(100, rel=1e-4)
