"""A run builds only what has changed, and gives what a full refresh gives."""

import itertools
import os
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import psycopg
import pytest
import shapely
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from ecumene.common.problems import EcumeneError
from ecumene.db.builds import Build
from ecumene.demo.files import write_shapes
from support import LAEA, grid_of, in_metres

SHAPE = 20, 24
WORKFLOWS = (
    "zonal",
    "growth",
    "urbanisation",
    "compare",
    "land_use",
    "industrial",
    "imagery",
    "planning",
)
EDITS = [
    *("homes", "light", "built", "census", "groups", "borders", "wards", "seed"),  # other values
    *(
        "area",
        "forest",
        "trees",
        "mask",
        "blend",
        "reach",
        "default",
        "project",
        "lit",
    ),  # other methods
    *("level", "overlap", "validate", "image", "threshold", "houses"),  # other levels and settings
    *WORKFLOWS,
]
EXAMPLES = int(os.environ.get("ECUMENE_TEST_EXAMPLES", "1"))
TABLES = """
select tablename from pg_tables
where schemaname = current_schema and tablename not in ('runs', 'metric_history')
"""


def boxes(side, shift=0.0):
    corners = itertools.product(range(0, SHAPE[1], side), range(0, SHAPE[0], side))
    return {f"{x}_{y}": shapely.box(x + shift, y, x + side + shift, y + side) for x, y in corners}


def write(project, on):
    """A generated study, with some of the edits made."""

    def cells(name):
        return np.random.default_rng([len(name), name in on]).uniform(0, 1, SHAPE).astype("f4")

    homes, towns = cells("homes"), boxes(4, 0.3 * ("borders" in on))
    homes[:3, :3], homes[5, 5] = np.nan, 0
    people = np.arange(30) * 7 + 100 + 10 * ("census" in on)
    young = people // (3 + ("groups" in on))
    columns = {"id": [*towns], "people": people, "young": young, "old": people - young}
    write_shapes(project.folder / "towns.fgb", LAEA, in_metres([*towns.values()]), columns)
    census = {"population": "people", "year": 2020, "groups": ["young", "old"]}
    zones = {
        "towns": {"file": "towns.fgb", "id": "id", "census": census},
        "wards": project.zones("wards.fgb", boxes(2), np.arange(120) + 9 * ("wards" in on)),
    }
    if "level" in on:
        other = shapely.box(3 if "overlap" in on else 9.5, 2, 20, 11)
        zones["parks"] = project.zones("parks.fgb", {"a": shapely.box(1, 1, 9.5, 9), "b": other})
    years = np.where(cells("built") < 0.5, 1990 + (cells("built") * 8).astype(int) * 10, 0)
    layers = {
        "homes": project.raster("homes.tif", homes) | {"missing": "unknown"},
        "light": project.raster("light.tif", cells("light"), "intensive"),
        "built": project.raster("built.tif", years.astype("i2"), "year_built"),
        "glow": {"mean_of": "light", "radius": 300 if "reach" in on else 200},
    }
    for year in 2020, 2025, 2030:
        project.raster(f"land_{year}.tif", 2 - (cells("built") < (year - 2010) / 40).astype("u1"))
    layers["land"] = {"file": "land_{year}.tif", "kind": "categorical"}
    image = project.raster(
        "image.tif",
        1000 * cells("image").repeat(2, 0).repeat(2, 1)[None] + 1,
        "intensive",
        replace(grid_of(40, 48), cell_width=50, cell_height=50),
    )
    layers["image"] = image | {"bands": {"red": 1}}
    uses = {"works": shapely.box(0, 0, 24, 9), "homes": shapely.box(0, 9, 24, 20)}
    project.zones("uses.fgb", uses)
    project.zones("works.fgb", {"works": uses["works"]})
    houses = boxes(3, 0.2 * ("threshold" in on))
    layers["houses"] = project.zones("houses.fgb", houses) | {"kind": "cover"}
    layers["works"] = {"file": "works.fgb", "kind": "cover"}
    if "planning" in on:
        zones["near"] = {"around": {"file": "works.fgb", "radius": 400 if "reach" in on else 300}}
    methods = {"mapped": {"weight": "homes"} | ({"mask": "built"} if "mask" in on else {})}
    if "imagery" in on:
        methods["seen"] = {"weight": "built_fraction"}
    if "industrial" in on:
        methods["away"] = {"exclude": "industrial"}
    if "forest" not in on:
        methods["forest"] = {"covariates": ["glow"], "scales": [], "trees": 20 + ("trees" in on)}
    if "blend" in on:
        methods["both"] = {"blend": ["mapped", "area" if "forest" in on else "forest"]}
    if {"area", "forest"} & on:
        methods["area"] = {}
    if "lit" in on:  # which gives a covariate another use
        methods["lit"] = {"weight": "light"}
    population = {"from": "towns", "methods": methods}
    optional = {
        "default": {"default": "mapped"},
        "houses": {"buildings": "houses"},
        "validate": {"validate_on": "wards"},
        "project": {"project": {"years": 2025, "growth_pct": 1}},
    }
    workflows = {
        "zonal": {"layers": ["light", "glow", "land"]},
        "growth": {
            "built": "built",
            "train": [2000, 2020],
            "until": 2022,
            "recipe": "neighbours",
        },
        "planning": {
            "sites": {"add": 2, "level": "near", "group": "young" if "lit" in on else None},
            "areas": {"people": 90, "barriers": ["works"] * ("threshold" in on)},
            "sample": {"areas": 5 + ("image" in on)},
        },
        "urbanisation": {"population": "mapped"},
        "compare": {"reference": {"file": "light.tif"}, "by": "towns", "risk": "glow"},
        "land_use": {
            "map": "land",
            "classes": {"residential": [1], "open": [2]},
            "drivers": ["glow"] * ("threshold" in on),
            "regions": "towns",
            "calibrate": [2020, 2025],
            "start": 2025,
            "until": 2030,
            "recipe": "neighbours",
            "largest_window": 2,
        },
        "industrial": {
            "fraction": "light",
            "height": "light",
            "labels": {"file": "uses.fgb", "column": "id", "industrial": "works"},
            "samples": 10,
            "test_samples": 10,
            "designs": "full",
            "search": {"trees": 10, "max_depth": 3, "min_leaf": 1},
            "threshold": 0.4 if "threshold" in on else 0.5,
        },
        "imagery": {
            "image": "image",
            "labels": ["works.fgb"],
            "labelled_area": "uses.fgb",
            "networks": ["unet"],
            "patch": 8,
            "training": {"steps": 2, "epochs": 1, "width": 2},
        },
    }
    return project.write(
        grid={"like": "homes", "tile": 16},
        seed=int("seed" in on),
        zones=zones,
        layers=layers,
        population=population
        | {k: v for x in on & optional.keys() for k, v in optional[x].items()},
        **{name: workflows[name] for name in sorted(on & workflows.keys())},
    )


def results(project):
    found = {}
    for (table,) in project.rows(TABLES):
        query = f"select (to_jsonb(x) - 'tile_id')::text from {table} as x order by 1"
        found[table] = project.rows(query)
    return found


def run_until(project, ending, models):
    """Let a run fail, or cut all its connections, as it is about to finish one more model."""
    count, end = itertools.count(), Build._end

    def stop(*arguments, **keywords):
        if next(count) == models:
            if ending == "fail":
                raise EcumeneError("a fault for the test")
            project.rows(
                "select pg_terminate_backend(pid) from pg_stat_activity "
                "where pid <> pg_backend_pid() and backend_type = 'client backend'"
            )
        end(*arguments, **keywords)

    with pytest.MonkeyPatch.context() as patch, suppress(EcumeneError, psycopg.OperationalError):
        patch.setattr(Build, "_end", stop)
        project.run()


@pytest.fixture(scope="module")
def study(new_project):
    return new_project("rebuilding")


@pytest.mark.parametrize("edit", ["lit", "level", "default", "zonal"])
def test_an_edit_refits_and_rescores_nothing_that_does_not_rest_on_it(study, edit):
    made = """
    select 'weights', xmin::text from learned_weights
    union all select 'fits', xmin::text from fits
    union all select 'read', xmin::text from int_learned_sums
    union all select 'scored', xmin::text from int_learned_scored
    union all select 'derived', xmin::text from int_derived_after_load
    union all select 'index', xmin::text from zone_runs where level <> 'parks' order by 1, 2
    """
    before = write(study, set()).run().rows(made)
    published = study.rows("select count(*) from zone_population")
    assert write(study, {edit}).run().rows(made) == before
    assert (study.rows("select count(*) from zone_population") > published) == (
        edit in ("lit", "level")
    )


def test_a_fit_goes_with_its_method_and_comes_back_with_it(study):
    write(study, set()).run()
    learned = study.path.read_text()
    study.path.write_text(re.sub(r"forest:\n(      .*\n)+", "forest: {}\n", learned))
    assert study.run().rows("select step from fits union select method from learned_weights") == []
    study.path.write_text(learned)
    assert study.run().rows("select step from fits") == [("forest@2020",)]


STEP = st.tuples(
    st.sets(st.sampled_from(EDITS), min_size=1, max_size=3),
    st.sampled_from(["run", "run", "load", "fail", "kill"]),
    st.integers(0, 25),
)


@settings(
    max_examples=EXAMPLES, deadline=None, phases=[Phase.explicit, Phase.generate], database=None
)
@given(st.sets(st.sampled_from(EDITS)), st.lists(STEP, min_size=1, max_size=4))
@example({"blend"}, [({"light", "level"}, "kill", 9), ({"mask", "light", "overlap"}, "fail", 4)])
@example(
    {*WORKFLOWS, "houses"},
    [({"homes", "image"}, "fail", 25), ({"threshold", "built", "lit"}, "run", 0)],
)
@example({"blend"}, [({"forest"}, "load", 0), ({"forest", "growth", "reach"}, "run", 0)])
def test_after_any_edits_failures_and_kills_the_results_are_those_of_a_full_refresh(
    study, on, steps
):
    write(study, on).run()
    for edits, ending, models in steps:
        write(study, on := on ^ edits)
        if ending in ("run", "load"):
            getattr(study, ending)()
        else:
            run_until(study, ending, models)
    reached, fits = results(study.run()), study.rows("select step from fits order by 1")
    right = results(study.run(full_refresh=True))
    assert [table for table in right if reached[table] != right[table]] == []
    assert study.rows("select step from fits order by 1") == fits
