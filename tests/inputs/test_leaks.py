"""A forecast may rest on nothing dated after its start, however far down that lies."""

import numpy as np
import pytest
import shapely

from ecumene.demo.files import write_shapes
from ecumene.study.registry import RESERVED_MAPS
from support import LAEA, in_metres

LAND_USE = {
    "map": "land",
    "classes": {"open": 0, "residential": 1},
    "regions": "towns",
    "calibrate": [1990, 2000],
    "start": 2000,
    "until": 2015,
}
GROWTH = {"built": "land", "population": "m", "train": [1990, 2000], "until": 2015}


@pytest.fixture
def layers(sample):
    for year in 1990, 2000, 2015:
        sample.raster(f"land_{year}.tif", np.array([[0, 0, 1, 1]] * 2, "uint8"))
    return {
        "land": {"file": "land_{year}.tif", "kind": "categorical"},
        "years": sample.raster("years.tif", np.array([[0, 2015, 1980, 1980]] * 2), "year_built"),
        "later": {"distance_to": "land", "year": 2015},
        "then": {"distance_to": "land", "year": 1990},
        "smooth": {"mean_of": "later", "radius": 200},
    }


@pytest.mark.parametrize("key", ["drivers", "protected", "travel_time"])
def test_land_use_refuses_a_later_layer(sample, layers, key):
    assert "from 2015, after `start`" in sample.refusal(
        layers=layers, land_use=LAND_USE | {key: "smooth"}
    )
    sample.checked(layers=layers, land_use=LAND_USE | {key: "then"})


def test_land_use_refuses_a_distance_to_all_that_was_ever_built(sample, layers):
    layers["ever"] = {"distance_to": "years"}
    assert "every year" in sample.refusal(layers=layers, land_use=LAND_USE | {"drivers": "ever"})


def test_growth_refuses_a_later_layer_behind_a_blend(sample, layers):
    methods = {"a": {}, "b": {"weight": "smooth"}, "m": {"blend": ["a", "b"]}}
    zones = sample.towns(census={"population": "people", "year": 2000})
    population = {"from": "towns", "methods": methods}
    refusal = sample.refusal(zones=zones, layers=layers, population=population, growth=GROWTH)
    assert "`m` is derived or learned from 2015, after `train`" in refusal


def test_a_network_carries_the_year_of_its_labels(sample, layers):
    write_shapes(sample.folder / "roofs.gpkg", LAEA, in_metres([shapely.box(0, 0, 9, 9)]), {})
    for year in 1990, 2015:
        sample.raster(f"image_{year}.tif", np.ones((40, 40)))
    settings = {
        "grid": {"like": "image"},
        "layers": layers | {"image": {"file": "image_{year}.tif", "kind": "intensive"}},
        "land_use": LAND_USE | {"drivers": "built_fraction"},
    }
    imagery = {"image": "image", "labels": ["roofs.gpkg"]}
    assert "learned from 2015" in sample.refusal(imagery=imagery, **settings)
    sample.checked(imagery=imagery | {"year": 1990}, **settings)


def test_no_method_can_take_the_name_of_a_workflows_map(demo):
    query = "select distinct map from maps where map not in (select method from population_methods)"
    assert {name for (name,) in demo.rows(query)} - {"composite"} <= RESERVED_MAPS
