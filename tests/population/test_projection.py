"""Years without a census: the zones' totals, without a database."""

import numpy as np
import pytest
from shapely import box

from ecumene.common.problems import InputError
from ecumene.workflows.population.plan_projection import project
from ecumene.workflows.population.projection import on_trend

TOWNS = {"a": box(0, 0, 2, 2), "b": box(2, 0, 4, 2), "c": box(4, 0, 6, 2)}
CENSUS = """id,year,young,old
a,2010,20,80
b,2010,0,0
c,2010,200,200
a,2020,55,55
b,2020,10,80
c,2020,50,150
"""


@pytest.fixture
def projected(files):
    """Gives the people by year and zone, for the keys of `project`."""

    def run(table="", census=CENSUS, mapped=None, provinces=None, **keys):
        (files.folder / "towns.csv").write_text(census)
        (files.folder / "totals.csv").write_text(table)
        counts = {"file": "towns.csv", "population": ["young", "old"], "year": "year"}
        provinces = provinces or {"west": box(0, 0, 4.1, 2), "east": box(4.1, 0, 6, 2)}
        zones = {
            "towns": files.zones("towns.gpkg", TOWNS) | {"census": counts},
            "provinces": files.zones("provinces.gpkg", provinces),
        }
        population = {"from": "towns", "methods": {"area": {}}, "project": keys, "years": mapped}
        loader = files.write(zones=zones, population=population).check()
        assert loader.layers.years("area") == loader.census_years("towns")
        return project(loader.study.population, loader).set_index(["year", "zone_id"])

    return run


def table(population="people", **keys):
    return {
        "level": "provinces",
        "file": "totals.csv",
        "population": population,
        "year": 2025,
    } | keys


def test_a_rate_compounds_from_the_last_census_before_each_year(projected):
    people = projected(years=[2012, 2022], growth_pct=10)
    assert list(people.population) == pytest.approx([121, 0, 484, 133.1, 108.9, 242])
    assert people["group:young"][2022, "b"] == pytest.approx(12.1)


def test_each_zone_follows_its_own_trend(projected):
    people = projected(years=[2015, 2030])
    assert list(people.population[2015]) == pytest.approx([11000**0.5, 45, 80000**0.5])
    assert list(people.population[2030]) == pytest.approx([121, 180, 100])
    assert list(people["group:young"][2030]) == pytest.approx([60.5, 20, 25])
    assert people["group:young"][2015, "b"] == pytest.approx(5)


def test_a_boom_is_not_compounded_and_nobody_is_negative():
    people = on_trend(np.array([2.0, 500, 0]), np.array([200.0, 0, 0]), 10, 20)
    assert people == pytest.approx([200 * 1.1**10, 0, 0])


def test_zones_are_scaled_to_the_nation(projected):
    people = projected(years=2025, totals={2025: 440, 2030: 500})
    assert list(people.population) == pytest.approx([121, 99, 220])


def test_zones_are_scaled_to_a_coarser_level(projected):
    people = projected("id,people\nwest,220\neast,180\n", years=2025, totals=table())
    assert list(people.population) == pytest.approx([121, 99, 180])
    assert list(people["group:young"]) == pytest.approx([60.5, 11, 45])


def test_official_groups_are_met_one_by_one(projected):
    figures = "id,young,old\nwest,130,135\neast,40,180\n"
    people = projected(figures, years=2025, totals=table(["young", "old"]))
    assert list(people["group:young"]) == pytest.approx([110, 20, 40])
    assert list(people.population) == pytest.approx([165, 100, 220])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"years": 2020}, "towns has a census of 2020"),
        ({"years": 2005}, "before the first census"),
        ({"years": 2025, "mapped": [2010]}, "add 2020 to `years`"),
        ({"years": 2025, "census": CENSUS.split("a,2020")[0]}, "a trend needs two censuses"),
        ({"years": 2025, "growth_pct": 1, "totals": {2025: 1}}, "not both"),
        ({"years": 9000, "growth_pct": 5}, "over ten billion"),
        ({"years": 9000, "growth_pct": 100}, "over ten billion"),
        ({"years": 2025, "totals": {2030: 500}}, "no figure for 2025; it has 2030"),
        ({"years": 2025, "totals": {2025: 0.44}}, "not thousands"),
        ({"years": 2025, "totals": table(level="states")}, "project.totals.level"),
        ({"years": 2025, "totals": table(), "table": "id,people\nwest,220\n"}, "east"),
        (
            {
                "years": 2025,
                "totals": table(),
                "table": "id,people\nwest,220\n",
                "provinces": {"west": box(0, 0, 4.5, 2)},
            },
            "do not lie mostly within one zone of provinces: c",
        ),
    ],
)
def test_what_cannot_be_projected_is_refused(projected, keys, message):
    with pytest.raises(InputError, match=message):
        projected(**keys)
