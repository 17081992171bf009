"""The `auto` method and the draws, in a generated county where the lights miss the farms."""

import itertools

import numpy as np
import pytest
import shapely
from scipy import ndimage

from ecumene.common.problems import InputError
from ecumene.demo.files import write_shapes
from ecumene.outputs.report.section import Section
from ecumene.outputs.results import Results
from ecumene.study.read import read_study
from ecumene.workflows.population import ranking, report_learned
from support import LAEA, in_metres

RANDOM = np.random.default_rng(0)
SHAPE = (48, 48)
SOIL, NOISE = (
    x / x.std() for x in ndimage.gaussian_filter(RANDOM.normal(size=(2, *SHAPE)), (0, 3, 3))
)
HOUSES = RANDOM.poisson(4, SHAPE) * (NOISE > 0.5)
PEOPLE = RANDOM.poisson(20 * HOUSES + 10 * np.exp(0.7 * SOIL))
LAKE = np.zeros(SHAPE)
LAKE[8:12, 8:12] = LAKE[40:, 40:] = 1  # a ward, and a whole district
NEW_ESTATE = np.s_[24:26, 24:26]
LAYERS = ["houses", "soil", "use"]
METHODS = {
    "area": {},
    "free": {"auto": LAYERS},
    "auto": {"auto": ["soil", "use"], "weight": "houses", "exclude": "lake"},
    "occupancy": {"covariates": ["soil"], "weight": "houses", "trees": 20, "scales": []},
    "houses": {"weight": "houses"},
    "both": {"blend": ["area", "houses"]},
}


def block_sums(cells, side):
    return cells.reshape(48 // side, side, -1, side).sum(axis=(1, 3)).ravel()


def boxes(side):
    corners = itertools.product(range(0, 48, side), repeat=2)
    return {f"{y:02}-{x:02}": shapely.box(x, y, x + side, y + side) for y, x in corners}


def write(project, side=8, /, **population):
    counts = zip(boxes(side), block_sums(PEOPLE, side), strict=True)
    rows = (f"{zone},{people // 4},{people - people // 4}\n" for zone, people in counts)
    (project.folder / "census.csv").write_text("id,old,young\n" + "".join(rows))
    census = {"file": "census.csv", "population": ["old", "young"], "year": 2020}
    later = HOUSES.copy()
    later[NEW_ESTATE] += 50
    project.raster("houses_2020.tif", HOUSES)
    project.raster("houses_2025.tif", later)
    return project.write(
        grid={"like": "soil", "tile": 20},
        zones={
            "districts": project.zones("districts.gpkg", boxes(side)) | {"census": census},
            "wards": project.zones("wards.gpkg", boxes(4)),
            "odd": project.zones("odd.gpkg", {"disc": shapely.Point(21, 19).buffer(7.3)}),
        },
        layers={
            "houses": {"file": "houses_{year}.tif", "kind": "extensive"},
            "soil": project.raster("soil.tif", SOIL, "intensive"),
            "use": project.raster("use.tif", np.digitize(SOIL.T, [-0.5, 0.5]), "categorical"),
            "lake": project.raster("lake.tif", LAKE, "cover"),
        },
        population={"from": "districts", **population},
    )


@pytest.fixture(scope="module")
def county(new_project):
    project = {"years": [2025], "growth_pct": 1}
    return write(new_project("auto"), methods=METHODS, project=project).run()


@pytest.fixture(scope="module")
def small(county, new_project):
    """Nine zones, with the county's model."""
    other = new_project("auto_small")
    with Results(county.path) as results:
        (other.folder / "free.safetensors").write_bytes(results.model("free"))
    methods = {"borrowed": {"model": "free.safetensors"}, "auto": {"auto": LAYERS}}
    return write(other, 16, methods=methods, default="borrowed").run()


def error(project, method):
    return np.abs(block_sums(project.map(method, 2020) - PEOPLE, 4)).sum()


def drawn(project, function, shape, *arguments):
    query = f"select * from {function}(st_geomfromtext(%s, 3035), %s, %s, %s)"
    return project.rows(query, in_metres(shape).wkt, *(*arguments, None, None)[:3])[0]


def test_auto_finds_the_weight_and_beats_both_plain_maps(county):
    assert county.value("select base from population_models where method = 'free'") == "houses"
    assert error(county, "free") < 0.5 * min(error(county, "area"), error(county, "houses"))
    shares = county.rows("select count(*), sum(share) from population_members group by method")
    assert shares == [(4, pytest.approx(1))] * 2
    query = "select corr(value, factor) from population_effects where covariate = 'soil'"
    assert county.value(query) > 0.8


def test_a_soft_weight_leaves_no_farm_empty(county):
    assert (county.map("occupancy", 2020) > 0).all()
    assert error(county, "occupancy") < min(error(county, "area"), error(county, "houses"))


def test_excluded_land_gets_people_only_where_a_zone_has_no_other(county):
    people = county.map("auto", 2020)
    assert not people[8:12, 8:12].any() and np.count_nonzero(people) == people.size - 16
    assert block_sums(people, 8) == pytest.approx(block_sums(PEOPLE, 8))


def test_a_projected_year_has_its_own_layers_and_intervals_but_no_fit(county):
    for method in "free", "auto", "occupancy":
        before, after = (county.map(method, year)[NEW_ESTATE].sum() for year in (2020, 2025))
        assert after > 2 * before
    for table in "population_models", "population_rehearsal":
        assert county.rows(f"select distinct year from {table}") == [(2020,)]
    # Five years at 0.4 points for the whole, as the 36 zones' own errors mostly cancel.
    people, *ends = drawn(county, "population_interval", shapely.box(0, 0, 48, 48), "auto", 2025)
    assert np.log(np.divide(ends, people)) == pytest.approx([-0.039, 0.039], abs=0.007)


def test_draws_add_up_over_polygons_and_groups_and_keep_each_count(county):
    district, part = shapely.box(16, 16, 24, 24), shapely.Point(19, 20).buffer(2.6)
    inside, outside, old, young = (
        np.array(drawn(county, "population_draws", shape, "free", 2020, group)[1])
        for shape, group in [(part, None), (district - part, None), (part, "old"), (part, "young")]
    )
    assert inside.std() > 0.05 * inside.mean()
    assert inside + outside == pytest.approx(PEOPLE[16:24, 16:24].sum(), rel=1e-5)
    assert old + young == pytest.approx(inside, rel=1e-5)
    everyone = drawn(county, "population_interval", shapely.box(-1, -1, 50, 50), "free")
    assert everyone == pytest.approx([PEOPLE.sum()] * 3, rel=1e-5)


@pytest.mark.parametrize(
    "table, group", [("population_intervals", None), ("group_intervals", "old")]
)
def test_a_polygon_gets_the_interval_of_a_zone_of_its_shape(county, table, group):
    query = f"select estimate, lower, upper from {table} where (method, level) = ('auto', 'odd')"
    [zone] = county.rows(query + " and year = 2020" + " and group_name = 'old'" * bool(group))
    disc = shapely.Point(21, 19).buffer(7.3)
    assert drawn(county, "population_interval", disc, "auto", 2020, group) == pytest.approx(
        zone, abs=1
    )
    assert zone[1] < zone[0] - 10 and zone[2] > zone[0] + 10


def test_intervals_hold_the_wards_and_a_ward_without_weight_may_hold_someone(county):
    query = (
        "select * from population_intervals where (method, level, year) = (%s, 'wards', 2020) "
        "order by zone_id"
    )
    wards, truth = county.frame(query, "free"), block_sums(PEOPLE, 4)
    assert ((wards.lower <= truth) & (truth <= wards.upper)).mean() > 0.85
    # The widths sum to 1.02 of the people. They follow from constants that hold 90% on real places.
    assert (wards.upper - wards.lower).sum() < 1.05 * truth.sum()
    lake = county.frame(query, "auto").set_index("zone_id").loc["08-08"]
    assert lake.estimate == lake.lower == 0 < lake.upper


def test_without_validation_a_rehearsal_ranks_and_an_auto_is_the_default(county):
    ranks = dict(county.rows("select method, rank from population_rehearsal"))
    assert set(ranks) == set(METHODS) and ranks["free"] < ranks["both"] < ranks["area"]
    query = "select method, chosen_by from population_methods where is_default"
    assert county.rows(query) == [("auto", "auto")]
    with Results(county.path) as results:
        assert "In a rehearsal among the source zones" in ranking.verdict(results)
        report_learned.write(results, section := Section("Population"), list(METHODS), 2020)
    assert "How each covariate acts" in str(section.blocks)


def test_a_saved_auto_makes_the_same_map_from_the_same_counts(county, small, new_project):
    methods = {"borrowed": {"model": str(small.folder / "free.safetensors")}}
    again = write(new_project("auto_again"), methods=methods).run()
    assert again.map("borrowed") == pytest.approx(county.map("free", 2020), rel=1e-4)


def test_a_saved_auto_carries_what_it_learned_to_a_study_of_few_zones(county, small):
    borrowed = error(small, "borrowed")
    assert borrowed < 0.8 * error(small, "auto") and borrowed < 1.25 * error(county, "free")


def test_a_saved_auto_can_be_named_the_default(small):
    query = "select method, chosen_by from population_methods where is_default"
    assert small.rows(query) == [("borrowed", "study")]


def test_with_few_zones_auto_falls_back_to_a_soft_weight_and_says_so(small):
    query = "select member from population_members where method = 'auto'"
    assert small.rows(query) == [("the soft weight",)]
    with Results(small.path) as results:
        assert "it had 9, so it shares people by `houses` and some area" in ranking.verdict(results)


def test_a_study_without_methods_gets_area_and_auto(files):
    methods = read_study(write(files).path).population.methods
    assert {name: x.auto for name, x in methods.items()} == {
        "area": None,
        "auto": [*LAYERS, "lake"],
    }


@pytest.mark.parametrize(
    "population, message",
    [
        ({"methods": {"m": {"auto": LAYERS, "trees": 50}}}, "so it takes no `trees`"),
        ({"methods": {"m": {"auto": []}}}, "`auto` is empty"),
        ({"methods": {"m": {"auto": ["siol"]}}}, "no layer named `siol`"),
        ({"default": "best"}, "no method named `best`"),
    ],
)
def test_check_refuses_wrong_keys(files, population, message):
    with pytest.raises(InputError, match=message):
        write(files, **population).check()


def test_footprints_offer_their_count_area_sizes_and_volume(new_project):
    project = new_project("auto_footprints")
    shapes = in_metres(
        shapely.box([0.1, 0.3, 0.5, 1.5], 0.1, [0.15, 0.4, 0.8, 1.6], [0.15, 0.2, 0.3, 0.2])
    )
    write_shapes(project.folder / "buildings.gpkg", LAEA, shapes, {"storeys": [1, 2, 5, 3]})
    whole = {"all": shapely.box(0, 0, 2, 2)}
    project.write(
        zones={"town": project.zones("town.gpkg", whole, [100])},
        layers={
            "built": {"file": "buildings.gpkg", "kind": "cover"},
            "tall": {"file": "buildings.gpkg", "kind": "intensive", "value": "storeys"},
            "land": {"file": "town.gpkg", "kind": "cover"},
        },
        population={"from": "town"},
    ).load()
    # The footprints have 25, 100 and 600 m² in one cell, and 100 m² in the next.
    facts = {
        "count": [3, 1],
        "area": [725, 100],
        "small": [1, 0],
        "large": [600, 0],
        "volume": [3225, 300],
    }
    offered = project.value("select names from plan_learned_jobs")
    assert offered == ["built", "tall", "land", *(f"built:{fact}" for fact in facts)]
    for fact, expected in facts.items():
        assert project.layer(f"built:{fact}")[0, :2] == pytest.approx(expected, rel=1e-3)


def test_check_foresees_a_mask_that_leaves_a_forest_too_few_zones(files):
    with pytest.raises(
        InputError, match="only 2 of `districts` hold both people and some of `lake`"
    ):
        write(files, methods={"m": {"covariates": ["soil"], "mask": "lake"}}).check()
