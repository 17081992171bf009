"""The study's grid does not change a layer's own facts."""

import json
from dataclasses import replace

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource

from support import LAEA, Project, grid_of, in_metres

ZONES = {"west": shapely.Polygon([(0, 0), (3.3, 0), (4.6, 6), (0, 6)])}
ZONES["east"] = shapely.box(0, 0, 8, 6) - ZONES["west"]
FINE = replace(grid_of(60, 80), cell_width=10, cell_height=10)
COARSE = replace(grid_of(3, 4), west=grid_of(1, 1).west - 30, cell_width=250, cell_height=250)
ZONE = "(select geom from zones where zone_id = %s)"


@pytest.fixture(scope="module")
def study(new_project):
    """Two people live on each 10 m cell of the west, and one on each of the east, or nearly."""
    project, random = new_project("own_cells"), np.random.default_rng(0)
    heights = random.uniform(1, 20, (60, 80))
    heights[7, 7] = 900
    flood = np.where(random.random((60, 80)) < 0.08, random.integers(1, 3, (60, 80)), 255).astype(
        "u1"
    )
    project.flood = flood
    layers = {
        "heights": project.raster("heights.tif", heights, "intensive", FINE),
        "rain": project.raster("rain.tif", random.uniform(1, 9, (3, 4)), "intensive", COARSE),
        "flood": project.raster("flood.tif", flood, "categorical", FINE, 255),
        "wet": {"file": "flood.tif", "kind": "cover", "classes": [1, 2]},
        "hazard": {"file": "hazard.gpkg", "kind": "categorical", "value": "risk"},
    }
    patch = in_metres(shapely.box(0.5, 1, 2, 2.2))
    geopandas.GeoDataFrame({"risk": [3]}, geometry=[patch], crs=LAEA).to_file(
        project.folder / "hazard.gpkg"
    )
    return project.write(
        grid={"crs": LAEA, "cell": 100, "tile": 32},
        zones={"halves": project.zones("halves.gpkg", ZONES, [4800, 2400])},
        layers=layers,
        population={"from": "halves", "methods": {"area": {}}},
        zonal={"layers": [*layers]},
    ).run()


def exact(path, shape, *statistics):
    feature = {
        "type": "Feature",
        "geometry": json.loads(shapely.to_geojson(shape)),
        "properties": {},
    }
    with rasterio.open(path) as raster:
        found = exact_extract(raster, JSONFeatureSource([feature]), [*statistics])
    return [found[0]["properties"][name] for name in statistics]


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("layer", ["heights", "rain"])
def test_statistics_are_those_of_the_files_own_cells(study, layer, zone):
    names = "sum", "mean", "min", "max"
    right = exact(study.folder / f"{layer}.tif", in_metres(ZONES[zone]), *names)
    for source in "zone_statistics where layer = %s and zone_id = %s", f"zonal_stats(%s, {ZONE})":
        [found] = study.rows(f"select {', '.join(names)} from {source}", layer, zone)
        assert found == pytest.approx(right, rel=1e-4)


def test_nodata_in_a_file_of_classes_without_zeros_is_land_of_no_class(study):
    shape = in_metres(ZONES["west"])
    classes, shares, cells = exact(study.folder / "flood.tif", shape, "unique", "frac", "count")
    right = {x: share * cells * 100 for x, share in zip(classes, shares, strict=True)}  # in m²
    table = "zone_classes where layer = 'flood' and zone_id = %s"
    for source in table, f"zonal_classes('flood', {ZONE})":
        areas = dict(study.rows(f"select class, 1e6 * area_km2 from {source}", "west"))
        assert areas == pytest.approx(right, rel=1e-4)
        flooded = study.value(f"select sum(share_pct) / 100 from {source}", "west")
        assert flooded == pytest.approx(100 * cells / shape.area, rel=1e-4)
    cover = study.value("select mean from zone_statistics where (layer, zone_id) = ('wet', 'west')")
    assert cover == pytest.approx(flooded, rel=1e-4)


def test_the_land_between_polygons_of_classes_counts_in_their_shares(study):
    table = "zone_classes where layer = 'hazard' and zone_id = %s"
    for source in table, f"zonal_classes('hazard', {ZONE})":
        [found] = study.rows(f"select class, share_pct from {source}", "west")
        assert found == pytest.approx((3, 100 * 1.5 * 1.2 / ZONES["west"].area), rel=1e-4)


def test_people_meet_a_fine_layer_on_its_own_cells(study):
    people = np.kron(study.map("area"), np.full((10, 10), 0.01))
    query = "select class, sum(people) from zone_classes where layer = 'flood' group by 1"
    found = dict(study.rows(query))
    assert found == pytest.approx({x: people[study.flood == x].sum() for x in (1, 2)}, rel=1e-5)


def test_cahors_keeps_its_forest_and_its_rivers_on_a_coarse_grid(new_project, studies):
    original = Project(studies / "cahors/study.yml").check().study
    level = original.zones[original.population.source]
    [cover] = [x for x in original.layers.values() if getattr(x, "kind", "") == "categorical"][:1]
    zones = {"communes": {"file": str(studies / "cahors" / level.file), "id": level.id}}
    layers = {"cover": {"file": str(studies / "cahors" / cover.file), "kind": "categorical"}}
    project, found = new_project("cahors_coarse"), []
    for grid in {"like": "cover"}, {"crs": "EPSG:2154", "cell": 1000}:
        project.write(grid=grid, zones=zones, layers=layers, zonal={"layers": "cover"}).run()
        found.append(dict(project.rows("select class, sum(area_km2) from zone_classes group by 1")))
    assert found[1] == pytest.approx(found[0], rel=1e-6) and len(found[0]) > 5


def test_a_rotated_raster_keeps_its_extremes_and_its_class_areas(new_project):
    project, random = new_project("rotated"), np.random.default_rng(0)
    heights, classes = (
        random.uniform(1, 20, (30, 30)),
        random.choice([1, 2], (30, 30), p=[0.9, 0.1]),
    )
    heights[7, 7] = 900
    turned = grid_of(1, 1).transform @ Affine.translation(3, 1) @ Affine.rotation(25)
    layers = {}
    for name, cells, kind in ("heights", heights, "intensive"), ("uses", classes, "categorical"):
        about = {"crs": LAEA, "transform": turned @ Affine.scale(0.1), "dtype": "float32"}
        with rasterio.open(
            project.folder / f"{name}.tif", "w", "GTiff", 30, 30, 1, **about
        ) as file:
            file.write(cells, 1)
        layers[name] = {"file": f"{name}.tif", "kind": kind}
    zones = {"all": project.zones("all.gpkg", {"all": shapely.box(0, 0, 8, 6)})}
    project.write(zones=zones, layers=layers, zonal={"layers": [*layers]}).run()
    assert project.value("select max from zone_statistics where layer = 'heights'") == 900
    rare = project.value("select 1e6 * area_km2 from zone_classes where class = 2")
    assert rare == pytest.approx(100 * (classes == 2).sum(), rel=0.03)
