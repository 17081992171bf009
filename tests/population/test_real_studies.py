import pytest
from exactextract import exact_extract
from pyproj import CRS

from ecumene.ingest.sources import FileSource
from ecumene.ingest.zones.shapes import read_zones
from ecumene.study.read import read_study

MAE_PCT = {"area": 59.2, "mask": 45.5, "parcels": 51.2, "floors": 40.6}


@pytest.fixture(scope="module")
def city(real_study):
    return real_study("buenos_aires/study.yml")


def test_buenos_aires_places_everyone_and_ranks_the_methods(city):
    placed = city.rows("select method, sum(population) from population_cells group by method")
    assert dict(placed) == pytest.approx(dict.fromkeys(MAE_PCT, 2_890_151), abs=1)
    scores = dict(city.rows("select method, mae_pct from population_accuracy order by rank"))
    assert scores == pytest.approx(MAE_PCT, abs=0.4)
    assert list(scores) == ["floors", "mask", "parcels", "area"]


def test_nobody_is_lost_along_the_coast(city):
    totals = city.rows("select sum(estimate) from zone_population group by method, level")
    assert [total for (total,) in totals] == pytest.approx([2_890_151] * 8, rel=1e-4)
    pairs = city.frame(
        "select estimate, population_within(geom, method) as within from zone_population "
        "where (method, level) = ('area', 'radios') order by estimate desc limit 150"
    )
    assert list(pairs.within) == pytest.approx(list(pairs.estimate), rel=1e-3)
    world = "st_makeenvelope(-180, -90, 180, 90, 4326)"
    assert city.value(f"select population_within({world})") == pytest.approx(2_890_151, abs=1)


def test_exported_maps_score_as_published_under_exactextract(city, tmp_path):
    radios = read_zones(
        FileSource(city.folder / "radios.geojson"), read_study(city.path).zones["radios"]
    )
    query = "select zone_id, population from census where level = 'radios'"
    census = list(map(dict(city.rows(query)).get, radios.ids))
    shapes = [
        {"type": "Feature", "geometry": x.__geo_interface__} for x in radios.in_crs(CRS(32721))
    ]
    for method in "area", "floors":
        city.command("export", city.path, method, "-o", tmp_path / "map.tif")
        sums = [
            x["properties"]["sum"] for x in exact_extract(str(tmp_path / "map.tif"), shapes, "sum")
        ]
        error = sum(abs(a - b) for a, b in zip(sums, census, strict=True)) / sum(census)
        assert 100 * error == pytest.approx(MAE_PCT[method], abs=0.1)
