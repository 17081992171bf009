import numpy as np
import pytest
import shapely
from scipy import ndimage

from ecumene.common.problems import InputError

RANDOM = np.random.default_rng(0)
SHAPE = (30, 40)
EARLY = np.where(RANDOM.random(SHAPE) < 0.01, 0.5, 0)
LATE = np.maximum(EARLY, np.pad(np.full((7, 9), 0.25), ((12, 11), (12, 19))))
HEIGHT = np.where(LATE > 0, RANDOM.uniform(3, 30, SHAPE), np.nan)
DISC = np.hypot(*np.mgrid[-3:4, -3:4]) <= 3


def metres_to(cells):
    return ndimage.distance_transform_edt(cells == 0, 100)


def mean_within_300(cells):
    sums, counts = (ndimage.convolve(x, DISC, mode="constant") for x in (cells, np.ones(SHAPE)))
    return sums / counts


def write(project, **derived):
    project.raster("built_2010.tif", EARLY)
    project.raster("built_2020.tif", LATE)
    return project.write(
        grid={"like": "built", "tile": 16},
        zones={"all": project.zones("all.gpkg", {"a": shapely.box(0, 0, 40, 30)}, [1000])},
        layers={
            "built": {"file": "built_{year}.tif", "kind": "cover"},
            "height": project.raster("height.tif", HEIGHT, "intensive"),
            "use": project.raster("use.tif", LATE > 0, "categorical"),
            **derived,
        },
        population={"from": "all", "methods": {"people": {"weight": next(iter(derived))}}},
    )


@pytest.fixture(scope="module")
def layer(new_project):
    project = write(
        new_project("derived"),
        volume={"volume_of": {"fraction": "built", "height": "height"}},
        smooth_distance={"mean_of": "to_built", "radius": 300},
        to_built={"distance_to": "built"},
        to_old={"distance_to": "built", "year": 2010, "max_distance": 450},
        to_edge={"distance_to": "height", "signed": True},
        people_nearby={"mean_of": "people", "radius": 300},
    ).run()
    return lambda name, year=None: project.layer(name, year, "int_tiles_after_population")


def test_each_year_has_its_own_distances_across_tile_edges(layer):
    assert layer("to_built", 2010) == pytest.approx(metres_to(EARLY))
    assert layer("to_built", 2020) == pytest.approx(metres_to(LATE))


def test_a_distance_can_be_of_a_fixed_year_and_capped(layer):
    assert layer("to_old", 2020) == pytest.approx(np.minimum(metres_to(EARLY), 450))


def test_a_signed_distance_takes_nodata_as_outside(layer):
    assert layer("to_edge") == pytest.approx(metres_to(LATE) - metres_to(LATE == 0))


def test_a_layer_can_be_derived_from_a_derived_one(layer):
    assert layer("smooth_distance", 2010) == pytest.approx(mean_within_300(metres_to(EARLY)))


def test_volume_is_fraction_times_area_times_height(layer):
    assert layer("volume", 2020) == pytest.approx(np.nan_to_num(LATE * 10_000 * HEIGHT), rel=1e-5)


def test_a_layer_can_be_derived_from_a_method(layer):
    volume = np.nan_to_num(LATE * HEIGHT)
    expected = mean_within_300(1000 * volume / volume.sum())
    assert layer("people_nearby") == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "spec, message",
    [
        ({"mean_of": "use", "radius": 100}, "`use` holds classes, which have no mean"),
        ({"volume_of": {"fraction": "use", "height": "height"}}, "`use` is categorical, but"),
    ],
)
def test_check_refuses_what_has_no_meaning(files, spec, message):
    with pytest.raises(InputError, match=f"layers.bad: {message}"):
        write(files, bad=spec).check()
