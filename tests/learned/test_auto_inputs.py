"""An `auto` that finds its own base reads it as carefully as a `weight` is read."""

import itertools

import numpy as np
import pytest
import shapely

from ecumene.common.problems import InputError
from ecumene.study.read import study_from
from support import LAEA, NORTH, WEST

ZONES = {
    f"{y}-{x}": shapely.box(x, y, x + 10, y + 10)
    for y, x in itertools.product(range(0, 40, 10), repeat=2)
}
DENSITIES = np.random.default_rng(0).integers(1, 40, (4, 4))


def county(project, layers):
    zones = project.zones("zones.gpkg", ZONES, 100 * DENSITIES.ravel())
    return project.write(zones={"zones": zones}, layers=layers, population={"from": "zones"})


def test_land_beyond_the_base_is_unknown_and_not_empty(new_project):
    project, even = new_project("auto_unknown"), np.kron(DENSITIES, np.ones((10, 10)))
    county(project, {"homes": project.raster("homes.tif", even[:, :35])}).run()
    np.testing.assert_allclose(project.map("auto"), even, rtol=1e-4)
    query = "select unknown_pct from population_ledger where method = 'auto' and zone_id = %s"
    assert [project.value(query, x) for x in ("0-20", "0-30")] == pytest.approx([0, 50], abs=0.01)


def test_a_table_of_coarser_cells_is_refused(files):
    middles = itertools.product(range(150, 4000, 300), repeat=2)
    rows = "".join(f"{WEST + x},{NORTH - y}\n" for x, y in middles)
    (files.folder / "cells.csv").write_text("x,y\n" + rows)
    cells = {"file": "cells.csv", "x": "x", "y": "y", "crs": LAEA, "kind": "extensive"}
    with pytest.raises(InputError, match="`cell: 300`"):
        county(files, {"cells": cells}).check()


def test_the_usual_auto_learns_from_nothing_that_scores_a_forecast():
    growth = {"built": "built", "train": [2000, 2010], "until": 2015, "rivals": "rival"}
    names = "built", "rival", "surveyed"
    study = {
        "name": "usual",
        "grid": {"like": "built"},
        "zones": {"z": {"file": "z.gpkg", "id": "id", "census": {"population": "n", "year": 2010}}},
        "layers": {x: {"file": f"{x}.tif", "kind": "year_built"} for x in names},
        "population": {"from": "z"},
        "growth": growth | {"footprints": {"layer": "surveyed", "year": 2015}},
    }
    assert study_from(study).population.methods["auto"].auto == ["built"]
