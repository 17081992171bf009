"""`check` refuses what `run` does, wherever no fit is needed to tell."""

import numpy as np
import pytest
from shapely import box

from ecumene.common.problems import InputError
from ecumene.ingest.tiling.base import Tiling

ONES = np.ones((20, 20))
TOWNS = np.tril(ONES)
HOLED = np.where(np.arange(20) < 10, np.nan, TOWNS)
TRAINED = {"train": [2000, 2010], "until": 2015, "built": "built"}


def series(files, name, kind, **cells):
    for year, values in cells.items():
        files.raster(f"{name}_{year[1:]}.tif", values)
    return {"file": f"{name}_{{year}}.tif", "kind": kind}


def refused(files, message, layers, **sections):
    zones = {"all": files.zones("all.gpkg", {"all": box(0, 0, 20, 20)}, [100])}
    with pytest.raises(InputError, match=message):
        files.write(zones=zones, layers=layers, **sections).check()


def test_a_gap_in_a_training_map(files):
    built = series(files, "built", "categorical", y2000=TOWNS, y2010=HOLED)
    refused(files, "map of 2010 lacks over a quarter", {"built": built}, growth=TRAINED)


def test_training_past_a_year_built_layer(files):
    built = files.raster("built.tif", 2005 * TOWNS, "year_built")
    refused(files, "latest year in `built` is 2005", {"built": built}, growth=TRAINED)


def test_a_mask_that_keeps_nothing(files):
    layers = {
        "light": files.raster("light.tif", TOWNS),
        "none": files.raster("none.tif", 0 * ONES, "cover"),
    }
    population = {"from": "all", "methods": {"auto": {"auto": "light", "mask": "none"}}}
    refused(files, "no zone of `all` holds both people and a cell", layers, population=population)


@pytest.mark.parametrize("derived", [{"mean_of": "none", "radius": 300}, {"distance_to": "all"}])
def test_a_derived_mask_that_keeps_nothing(files, derived):
    layers = {
        "light": files.raster("light.tif", TOWNS),
        "none": files.raster("none.tif", 0 * ONES, "cover"),
        "all": files.raster("all.tif", ONES, "cover"),
        "mask": derived,
    }
    population = {"from": "all", "methods": {"auto": {"auto": "light", "mask": "mask"}}}
    refused(files, "no zone of `all` holds both people and a cell", layers, population=population)


@pytest.mark.parametrize(
    ("clouds", "rival", "message"),
    [
        (ONES, ONES, "none of its cells is clear"),
        (np.maximum(*np.indices((20, 20))) > 2, ONES, "too few labelled cells"),
        (0 * ONES, np.where(ONES.cumsum(axis=1) > 16, TOWNS, np.nan), "no test cell where all"),
    ],
)
def test_an_image_or_a_rival_that_misses_the_labels(files, clouds, rival, message):
    image, clouds, rival = (np.kron(x, np.ones((5, 5))) for x in ([TOWNS, ONES], clouds, rival))
    layers = {
        "image": files.raster("image.tif", image, "intensive") | {"bands": {"a": 1, "b": 2}},
        "clouds": files.raster("clouds.tif", clouds, "cover"),
        "rival": files.raster("rival.tif", rival, "cover"),
    }
    imagery = {"image": "image", "exclude": "clouds", "rivals": "rival", "patch": 16}
    imagery["labels"] = [files.zones("houses.gpkg", {"a": box(1, 1, 3, 3)})["file"]]
    imagery["labelled_area"] = files.zones("area.gpkg", {"a": box(0, 0, 80, 100)})["file"]
    with pytest.raises(InputError, match=message):
        files.write(layers=layers, imagery=imagery, grid={"like": "image"}).check()


def test_land_uses_people_unknown_on_its_homes(files):
    layers = {
        "land": series(
            files, "land", "categorical", y2000=2 - TOWNS, y2010=2 - TOWNS, y2015=2 - TOWNS
        ),
        "people": series(files, "people", "extensive", y2000=HOLED, y2010=HOLED, y2015=HOLED),
    }
    land_use = {
        "map": "land",
        "classes": {"residential": [1], "open": [2]},
        "population": "people",
        "regions": "all",
        "calibrate": [2000, 2010],
        "start": 2010,
        "until": 2015,
    }
    refused(files, "no data for over a quarter of the residential", layers, land_use=land_use)


def test_a_grid_too_large_for_travel_time_is_refused_before_any_cell_is_read(files, monkeypatch):
    monkeypatch.setattr(Tiling, "tiles", None)
    layers = {"speed": files.raster("speed.tif", ONES, "intensive")}
    layers["minutes"] = {"travel_time_to": "speed", "speed": "speed"}
    refused(
        files, "travel time takes a grid of up to", layers, grid={"crs": "EPSG:3035", "cell": 0.1}
    )
