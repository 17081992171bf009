import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import ndimage
from shapely import box

from ecumene.common.problems import InputError
from ecumene.db.session import TileReader
from ecumene.geo.nearness import neighbours
from ecumene.outputs.results import Results
from ecumene.pipeline import report
from ecumene.workflows.growth.summary import cautions

SHAPE = 48, 64
MAPPED = [2000, 2001, 2002, 2005, 2006, 2007, 2008, 2010, 2011]  # training ends in 2008
ZONES = {
    "west": box(0, 0, 32, 40),
    "east": box(32, 0, 64, 40),
    "full": box(0, 40, 4, 48),
    "empty": box(4, 40, 60, 48),
    "speck": box(61.1, 41.1, 61.3, 41.3),
}
ZONES |= {f"plot {n}": box(60, 40 + n, 61, 41 + n) for n in range(4)}
ZONES |= {f"farm {n}": box(62 + n // 8, 40 + n % 8, 63 + n // 8, 41 + n % 8) for n in range(16)}


def first_built():
    """Two towns that gain 30 cells a year, and a zone with two open cells left."""
    row, col = np.indices(SHAPE)
    pull = np.minimum(np.hypot(row - 20, col - 17), 1.3 * np.hypot(row - 15, col - 47))
    rank = (pull + np.random.default_rng(0).normal(0, 1, SHAPE)).argsort(axis=None).argsort()
    years = np.maximum(1994 + rank.reshape(SHAPE) // 30, 2000)
    years[years > 2011] = 0
    years[40:, :4] = 2000
    years[47, :2] = 0
    return years


def towns(project, future=None):
    """Write the study. A generator as `future` scrambles all that is dated after training."""
    years = first_built()
    if future:
        unknown = (years == 0) | (years > 2008)
        years[unknown] = future.choice([0, 0, 2009, 2010], unknown.sum())
    for year in MAPPED:
        built = ((years > 0) & (years <= year)).astype(float)
        built[20, 17] = year != 2005
        built[30:38, 28:40] += (year == 2001) * (1 - built[30:38, 28:40])  # a bad map
        built[0, :3] = np.nan
        project.raster(f"built_{year}.tif", built, nodata=np.nan)
        project.raster(f"nearby_{year}.tif", ndimage.uniform_filter(np.nan_to_num(built), 3))
    census = pd.DataFrame(
        (zone, year, 0 if zone == "empty" else (5000 if n < 3 else 9 + n) * (year - 1990) / 10)
        for n, zone in enumerate(ZONES)
        for year in (2000, 2004, 2008, 2010)
    )
    census.to_csv(project.folder / "census.csv", header=["id", "year", "people"], index=False)
    census[2] *= 0.5
    census.to_csv(project.folder / "exodus.csv", header=["id", "year", "people"], index=False)
    table = {"population": "people", "year": "year"}
    lake = np.zeros(SHAPE)
    lake[:, 22:27] = 1
    layers = {
        "built": {"file": "built_{year}.tif", "kind": "categorical"},
        "nearby": {"file": "nearby_{year}.tif", "kind": "intensive"},
        "years": project.raster("years.tif", years.astype(np.int16), "year_built"),
        "lake": project.raster("lake.tif", lake, "categorical"),
        "oracle": project.raster("oracle.tif", years > 0, "categorical"),
        "first_edge": {"distance_to": "built", "signed": True, "year": 2000},
        "edge_now": {"distance_to": "years", "signed": True},
    }
    growth = {
        "built": "built",
        "population": "forest",
        "train": [2000, 2008],
        "until": 2011,
        "covariates": ["nearby", "lake", "years"],
        "exclude": "lake",
        "rivals": "oracle",
        "footprints": {"layer": "oracle", "year": 2011},
        "scenarios": {
            "boom": {"growth_pct": 15},
            "exodus": {"census": {"file": "exodus.csv", **table}},
        },
        "trees": 20,
    }
    forest = {"covariates": ["first_edge", "edge_now", "years"], "trees": 20}
    zones = project.zones("zones.gpkg", ZONES) | {"census": {"file": "census.csv", **table}}
    return project.write(
        grid={"like": "built", "tile": 32},
        zones={"zones": zones},
        layers=layers,
        population={"from": "zones", "methods": {"forest": forest}},
        growth=growth,
    )


@pytest.fixture(scope="module")
def study(new_project):
    return towns(new_project("growth_towns")).run()


def start():
    return (first_built() > 0) & (first_built() <= 2008)


def test_nothing_dated_after_training_changes_the_forecast(study, new_project):
    other = towns(new_project("growth_scrambled"), np.random.default_rng(1)).run()
    for name in "growth", "growth_probability", "growth_population":
        np.testing.assert_array_equal(other.map(name), study.map(name))
    hits = "select hits from growth_accuracy where (model, year) = ('forecast', 2011)"
    assert other.value(hits) != study.value(hits)


@pytest.mark.parametrize("scenario", ["baseline", "boom", "exodus"])
def test_exactly_the_demand_converts_and_nothing_unbuilds(study, scenario):
    before = start()
    for year in 2009, 2010, 2011:
        built = study.map("growth", year, scenario) == 1
        new = built & ~before
        query = "select zone_id, converted from growth_demand where (scenario, year) = (%s, %s)"
        converted = dict(study.rows(query, scenario, year))
        assert (new[:40, :32].sum(), new[:40, 32:].sum()) == (converted["west"], converted["east"])
        assert new.sum() == sum(converted.values())
        assert built[before].all() and not new[:, 22:27].any() and not new[0, :3].any()
        before = built


def test_scenarios_order_their_growth_and_full_land_is_a_shortfall(study):
    cells = dict(study.rows("select scenario, sum(converted) from growth_demand group by 1"))
    assert cells["boom"] > cells["baseline"] > 45 and cells["exodus"] < 10
    [(demand, converted, shortfall)] = study.rows(
        "select sum(demand), sum(converted), sum(shortfall) from growth_demand "
        "where (scenario, zone_id) = ('boom', 'full')"
    )
    assert converted == 2 and shortfall == demand - 2 > 0


def test_populations_say_where_they_come_from(study):
    sources = study.rows(
        "select population, population_source from growth_demand "
        "where (scenario, zone_id) = ('baseline', 'west') order by year"
    )
    assert sources == [(9500, "interpolated"), (10_000, "census"), (10_500, "extrapolated")]


def test_missing_years_are_filled_with_cells_that_were_seen_to_convert(study):
    years, filled = first_built(), study.map("growth_interpolated", 2003) == 1
    assert filled[(years > 0) & (years <= 2002)].all()
    assert not filled[(years == 0) | (years > 2005)].any()
    cells = dict(study.rows("select year, sum(built_cells) from growth_history group by 1"))
    assert cells[2002] < filled.sum() == cells[2003] < cells[2004] < cells[2005]


def test_a_bad_map_builds_nothing_and_reverted_cells_are_reported(study):
    query = "select to_year, new_cells, reverted_cells from growth_periods order by 1 limit 3"
    assert study.rows(query) == [(2001, 30, 0), (2002, 30, 96), (2005, 90, 1)]


def test_demand_is_scored_beside_its_baselines_and_intervals_stay_within_the_land(study):
    [row] = study.frame(
        "select * from growth_demand_accuracy where year = 2011 and zone_id is null"
    ).itertuples()
    assert (row.observed_new, row.zones) == (90, len(ZONES) - 1)  # the speck has no cell
    assert row.line_new == pytest.approx(90, abs=1) and row.coverage_pct > 90
    assert row.constant_density_new == pytest.approx(start()[:40].sum() / 6 + 2, abs=2)
    assert study.value("select max(cells_upper) from growth_demand where zone_id = 'full'") == 32


def test_the_baselines_rank_cells_as_they_say(study):
    built = np.pad(start(), 12)
    may_build = ~start() & (np.arange(SHAPE[1]) < 22) & (np.arange(SHAPE[0]) < 40)[:, None]
    near, distance = neighbours(built, 12), ndimage.distance_transform_edt(~start())
    with Results(study.path) as results:
        key = {"reference": "observed", "year": 2011}
        codes = TileReader(results.connection, "growth_overlays", results.grid, 0, **key).whole()
    bits = study.value("select models from growth_overlays limit 1")
    for model, score in ("neighbours", near), ("edge", near / 100 - distance):
        is_taken = codes.astype(int) & bits[model] > 0
        assert score[may_build & is_taken].min() >= score[may_build & ~is_taken].max() - 1e-6


def test_built_population_is_that_of_the_map_on_built_cells(study):
    people, built = study.map("forest", 2008)[:40, :32], start()[:40, :32]
    query = (
        "select built_population, built_density from growth_history "
        "where (zone_id, year) = ('west', 2008)"
    )
    assert study.rows(query)[0] == pytest.approx(
        (people[built].sum(), people[built].mean()), rel=1e-5
    )


def test_future_people_keep_the_totals_and_new_cells_get_the_forecast_density(study):
    people, old = study.map("growth_population")[:40, :32], study.map("forest", 2008)[:40, :32]
    new = ((study.map("growth") == 1) & ~start())[:40, :32]
    density = study.value(
        "select built_density from growth_demand "
        "where (scenario, zone_id, year) = ('baseline', 'west', 2011)"
    )
    weights = np.where(new, density, old)
    np.testing.assert_allclose(people, weights / weights.sum() * 10_500, rtol=1e-5)


def test_scores_agree_with_the_maps(study):
    new, seen = (study.map("growth") == 1) & ~start(), first_built() > 2008
    rows = study.rows(
        "select model, hits, misses, false_alarms from growth_accuracy where year = 2011"
    )
    scores = {model: counts for model, *counts in rows}
    assert scores["forecast"] == [(new & seen).sum(), (seen & ~new).sum(), (new & ~seen).sum()]
    assert (scores["no_change"], scores["oracle"]) == ([0, 90, 0], [90, 0, 0])
    assert sum(scores["edge"][::2]) == sum(scores["neighbours"][::2]) == new.sum()
    query = "select model, f1 from growth_scores where reference = 'footprints' and zone_id is null"
    assert dict(study.rows(query))["observed"] == 1


def test_probabilities_rise_with_the_years_and_spare_excluded_land(study):
    sooner, later = (study.map("growth_probability", year)[1:] for year in (2009, 2011))
    assert (sooner <= later).all() and ((later > 0) & (later < 1)).sum() > 100
    assert (later == start()[1:])[:, 22:27].all()


def test_the_report_draws_every_reference(study):
    with Results(study.path) as results:
        page = report(results)
    assert "Skill against building footprints, 2011" in page and "reverted to open 97 " in page
    assert "extrapolated from 2011" in page


def test_lights_steer_growth_where_there_is_too_little_to_learn(new_project):
    project = new_project("growth_lit")
    years = np.full((8, 8), np.nan)  # open land as nodata, as in WSF Evolution
    years[0, :6] = 1990, 1990, 1990, 2001, 2002, 2003
    for year in 2002, 2003:
        project.raster(f"lights_{year}.tif", np.eye(8)[::-1] * (year - 2002) * (np.arange(8) == 2))
    project.write(
        grid={"like": "years"},
        zones={"all": project.zones("all.gpkg", {"all": box(0, 0, 8, 8)}, [100], 2002)},
        layers={
            "years": project.raster("years.tif", years, "year_built", nodata=np.nan),
            "lights": {"file": "lights_{year}.tif", "kind": "intensive"},
        },
        population={"from": "all", "methods": {"even": {}}},
        growth={"built": "years", "population": "even", "train": [2000, 2002], "until": 2003}
        | {"lights": "lights", "demand": "gross_density"},
    ).run()
    # People per cell fall from 33.3 to 20, so on to 15.6: 100 people then need 6.4 cells.
    new = np.argwhere((project.map("growth") == 1) & ~(years <= 2002)).tolist()
    assert new == [[5, 2]]
    hindsight = dict(project.rows("select model, hindsight from growth_accuracy"))
    assert hindsight == {"forecast": "lights", "neighbours": None, "edge": None, "no_change": None}
    assert project.value("select count(*) from growth_importances") == 0
    with Results(project.path) as results:
        assert "No zone's people change" in " ".join(cautions(results))


def test_land_alone_is_forecast_by_the_papers_forest_across_a_break_in_the_maps(new_project):
    project = new_project("growth_land")
    pull = np.hypot(*(np.indices((40, 40)) - 20)) + np.random.default_rng(0).random((40, 40))
    rank = pull.argsort(axis=None).argsort().reshape(pull.shape)
    for year, cells in {2000: 100, 2005: 150, 2010: 700, 2015: 750, 2020: 800}.items():
        project.raster(f"built_{year}.tif", 1.0 * (rank < cells))
    project.write(
        grid={"like": "built"},
        zones={"all": project.zones("all.gpkg", {"all": box(0, 0, 40, 40)})},
        layers={"built": {"file": "built_{year}.tif", "kind": "cover"}},
        growth={"built": "built", "train": [2000, 2015], "until": 2020}
        | {"recipe": "paper", "trees": 10, "demand": "trend"},
    ).run()
    assert (project.map("growth") == 1).sum() == 750 + round(sum(10 * 0.97 ** np.arange(1, 6)))
    assert project.value("select min(recipe) from growth_importances") == "paper"
    assert project.value("select count(*) from maps where map = 'growth_population'") == 0
    with Results(project.path) as results:
        assert "From 2005 to 2010, 110 cells a year were built, against 10" in report(results)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"train": [2008, 2000]}, "`train` is a first and a later last year"),
        ({"train": [2003, 2005]}, "at least two years of `built`"),
        ({"until": 2008}, "`until` must be 1 to 100 years after"),
        ({"built": "lake"}, "`lake` is a single map"),
        ({"population": "built"}, "no .*method named `built`"),
        ({"covariates": ["late"]}, "`late` is derived or learned from 2010, after `train`"),
        ({"scenarios": {"baseline": {"growth_pct": 1}}}, "is the census itself"),
        ({"scenarios": {"vague": {}}}, "either `census` or `growth_pct`"),
        ({"footprints": {"layer": "lake", "year": 2005}}, "must be from 2009 to 2011"),
        ({"population": None}, "`scenarios` change the people"),
        ({"zones": "zones"}, "the zones are those of its census"),
        ({"lights": "lake"}, "`lake` has no map from 2009 to 2011"),
    ],
)
def test_bad_settings_are_refused(files, change, message):
    study = yaml.safe_load(towns(files).path.read_text())
    study["layers"]["late"] = {"distance_to": "built", "year": 2010}
    study["growth"] |= change
    with pytest.raises(InputError, match=message):
        files.write(**study).check()


def test_a_classifier_of_a_later_year_is_a_leak(files):
    study = yaml.safe_load(towns(files).path.read_text())
    labels = {"file": "zones.gpkg", "column": "id", "industrial": ["west"]}
    study["layers"]["share"] = {"file": "built_{year}.tif", "kind": "intensive"}
    study["industrial"] = {"fraction": "share", "height": "share", "labels": labels}
    study["population"]["methods"]["forest"]["exclude"] = "industrial"
    with pytest.raises(InputError, match="`forest` is derived or learned from 2011, after `train`"):
        files.write(**study).check()
    study["industrial"]["year"] = 2008
    files.write(**study).check()


def test_a_last_map_that_lacks_much_of_a_zone_is_not_taken_for_a_standstill(new_project):
    project, years = new_project("growth_gap"), first_built()
    project.raster("built_2000.tif", years == 2000)
    project.raster("built_2008.tif", ((years > 0) & (years <= 2008))[:, :40])
    project.write(
        zones={"halves": project.zones("halves.gpkg", {x: ZONES[x] for x in ("west", "east")})},
        layers={"built": {"file": "built_{year}.tif", "kind": "categorical"}},
        growth={"built": "built", "train": [2000, 2008], "until": 2010},
    )
    with pytest.raises(InputError, match=r"map of 2008 lacks over a quarter .* in east,"):
        project.run()


@pytest.mark.parametrize("grid", [{"like": "built"}, {"crs": "EPSG:3035", "cell": 100}])
def test_a_zone_that_no_map_shows_has_no_cells_in_place_of_none_built(new_project, grid):
    project, years = new_project("growth_unseen"), first_built()
    for year in 2000, 2004, 2008, 2010:
        project.raster(f"built_{year}.tif", (years > 0) & (years <= year))
    zones = {x: ZONES[x] for x in ("west", "empty", "speck")} | {"isle": box(70, 0, 80, 10)}
    project.write(
        grid=grid,
        zones={"zones": project.zones("zones.gpkg", zones)},
        layers={"built": {"file": "built_{year}.tif", "kind": "categorical"}},
        growth={"built": "built", "train": [2000, 2008], "until": 2010},
    ).run()
    for table in "growth_demand", "growth_history":
        cells = dict(project.rows(f"select zone_id, max(built_cells) from {table} group by 1"))
        assert cells.pop("west") > 100 and cells == {"empty": 0, "speck": 0, "isle": None}
    with Results(project.path) as results:
        assert "Growth" in report(results)
