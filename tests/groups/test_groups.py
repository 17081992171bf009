"""Age and sex groups, on one study whose every cell can be worked out by hand."""

import numpy as np
import openpyxl
import psycopg
import pytest
import rasterio
from shapely import box

from ecumene.common.problems import InputError
from ecumene.outputs.export.command import export
from ecumene.outputs.results import Results
from ecumene.pipeline import report

ODD = "women's {{ 65+ }}"
# West and east are 4 × 4 cells. `speck` lies in a cell of west, and `rock` in a cell of nobody.
SPECK, ROCK = box(0.1, 0.1, 0.3, 0.3), box(8.1, 0.1, 8.3, 0.3)
TOWNS = {"west": box(0, 0, 4, 4) - SPECK, "east": box(4, 0, 8, 4), "speck": SPECK, "rock": ROCK}
WEIGHTS = np.array([[1, 1, 0, 0, 0, 0, 0, 0, 0]] * 2 + [[3, 3, 0, 0, 0, 0, 0, 0, 0]] * 2, float)
CENSUS = f"""id,men_2010,{ODD}_2010,men_2020,{ODD}_2020
west,16,0,120,40
east,0,0,16,48
speck,0,0,1,9
rock,0,0,5,0
"""


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project("groups")
    (project.folder / "towns.csv").write_text(CENSUS)
    (project.folder / "halves.csv").write_text(
        "id,year,all,men,rest\nnorth,2020,120,50,70\nsouth,2020,119,92,27\n"
        "north,2022,9,4,5\nsouth,2022,9,4,5\n"
    )
    towns = {"file": "towns.csv", "population": ["men_{year}", ODD + "_{year}"]}
    halves = {"file": "halves.csv", "population": "all", "groups": ["men", "rest"], "year": "year"}
    for year, cells in (2010, WEIGHTS), (2021, WEIGHTS[::-1]):
        project.raster(f"moving_{year}.tif", cells)
    shapes = {"north": box(0, 0, 8, 2) | ROCK, "south": box(0, 2, 8, 4)}
    return project.write(
        grid={"like": "weights", "tile": 4},
        zones={
            "towns": project.zones("towns.gpkg", TOWNS) | {"census": towns},
            "halves": project.zones("halves.gpkg", shapes) | {"census": halves},
        },
        layers={
            "weights": project.raster("weights.tif", WEIGHTS),
            "moving": {"file": "moving_{year}.tif", "kind": "extensive"},
        },
        population={
            "from": "towns",
            "validate_on": "halves",
            "project": {"years": 2022, "growth_pct": 10},
            "methods": {
                "area": {},
                "moving": {"weight": "moving"},
                "weighted": {"weight": "weights"},
                "both": {"blend": ["area", "weighted"]},
            },
        },
    ).run()


def group_map(project, method, year, group):
    return project.map(f"{method}:{group}", year)


def test_a_group_follows_the_weights_and_a_point_keeps_its_own_mix(project):
    men = WEIGHTS * 120 / 16
    men[:, 4:8] = 1  # east has no weight, so it falls back to area
    men[0, 0] += 1
    men[0, 8] = 5
    np.testing.assert_allclose(group_map(project, "weighted", 2020, "men"), men, rtol=1e-6)
    assert group_map(project, "weighted", 2020, ODD)[0, 0] == pytest.approx(40 / 16 + 9)


@pytest.mark.parametrize("year", [2010, 2020, 2022])
def test_groups_sum_to_the_total_in_every_cell(project, year):
    for (method,) in project.rows("select method from population_methods"):
        groups = sum(group_map(project, method, year, group) for group in ("men", ODD))
        np.testing.assert_allclose(groups, project.map(method, year), rtol=1e-6)


def test_the_ledger_gives_back_each_group_of_each_zone(project):
    rows = project.rows(
        "select zone_id, round(placed::numeric, 4), fallback from group_ledger "
        "where (method, year, group_name) = ('weighted', 2020, %s) order by 1",
        ODD,
    )
    assert rows == [
        ("east", 48, "area"),
        ("rock", 0, "point"),
        ("speck", 9, "point"),
        ("west", 40, None),
    ]


def test_groups_are_read_and_scored_on_other_levels(project):
    rows = project.rows(
        "select zone_id, census, round(estimate::numeric, 4) from zone_groups where "
        "(method, year, level, group_name) = ('weighted', 2020, 'halves', 'men') order by 1"
    )
    assert rows == [("north", 50, 30 + 8 + 1 + 5), ("south", 92, 90 + 8)]
    mae = project.value(
        "select value from metrics "
        "where (model, scope, group_name, metric) = ('weighted', 'halves', 'men', 'mae')"
    )
    assert mae == pytest.approx(6, rel=1e-5)


def test_population_within_takes_a_group(project):
    query = "select population_within(geom, %s, %s) from zones where zone_id = 'south'"
    assert project.value(query, "weighted:men", 2020) == pytest.approx(98, rel=1e-4)
    default = project.value("select method from population_methods where is_default")
    assert project.value(query, f":{ODD}", 2022) == project.value(query, f"{default}:{ODD}", 2022)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="no group man"):
        project.value(query, "weighted:man", 2020)


def test_the_summary_gives_whole_people_that_add_up(project):
    rows = project.frame("select * from zone_summary")
    assert rows.row_id.is_unique and len(rows) == 6 * 3 * 3
    assert (abs(rows.whole - rows.estimate) < 1).all()
    zones = rows[rows.group_name.isna()].set_index(["level", "year", "zone_id"]).whole.sort_index()
    groups = rows.dropna(subset="group_name")
    assert list(groups.groupby(["level", "year", "zone_id"]).whole.sum()) == list(zones)
    assert list(zones.groupby(["level", "year"]).sum()) == [16, 239, 289] * 2
    men = groups[groups.group_name == "men"].groupby(["level", "year"]).whole.sum()
    assert list(men) == [16, 142, 172] * 2


def test_the_workbook_has_a_sheet_for_each_level_and_groups_as_columns(project, tmp_path):
    with Results(project.path) as results:
        export(results, "zone_summary", tmp_path / "all.xlsx", 2020, None, False)
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames == ["towns", "halves", "About"]
    assert list(book["towns"].values)[:2] == [
        ("level", "zone_id", "label", "year", "basis", "people", "men", ODD),
        ("towns", "east", "east", 2020, "census", 64, 16, 48),
    ]


def test_a_projected_year_is_mapped_and_never_called_counted(project):
    np.testing.assert_allclose(
        project.map("both:men", 2022), 1.21 * project.map("both:men", 2020), rtol=1e-6
    )
    for table in "population_ledger", "group_ledger", "zone_population", "zone_groups":
        bases = project.rows(f"select distinct year, basis from {table} order by 1")
        assert bases == [(2010, "census"), (2020, "census"), (2022, "projected")]
    for table in "zone_population", "zone_groups":
        query = f"select count(census) from {table} where (level, year) = ('towns', 2022)"
        assert project.value(query) == 0
    assert project.value("select max(year) from layers where origin = 'method'") == 2020
    assert project.map("area").sum() == pytest.approx(239)  # by default, the last census


def test_a_projected_year_has_its_own_layers(project):
    before, after = (project.map("moving", year)[:, 1] for year in (2020, 2022))
    np.testing.assert_allclose(after, 1.21 * before[::-1], rtol=1e-6)


def test_a_projected_year_is_not_scored_even_where_it_was_counted(project):
    assert project.rows("select distinct year from metrics") == [(2020,)]
    query = "select count(census), count(relative_error_pct) from zone_estimates where year = 2022"
    assert project.rows(query) == [(8, 0)]


def test_a_plain_sum_of_maps_counts_nobody_twice(project):
    query = "select sum((st_summarystats(rast)).sum) from maps where (map, year) = ('area', 2020)"
    assert project.value(query) == pytest.approx(239)
    assert project.value("select count(*) from maps where map = 'men'") == 0


def test_a_group_is_exported_and_reported(project, tmp_path):
    with Results(project.path) as results:
        export(results, "weighted:men", tmp_path / "men.tif", None, None, False)
        export(results, "area:men", tmp_path / "whole.tif", None, None, True)
        with pytest.raises(InputError, match="Did you mean `weighted:men`"):
            results.reader("weighted:man")
        page = report(results)
    with rasterio.open(tmp_path / "men.tif") as file:
        assert file.read().sum() == pytest.approx(142)
    with rasterio.open(tmp_path / "whole.tif") as file:
        assert [part.sum() for part in np.hsplit(file.read(1), [4, 8])] == [120 + 1, 16, 5]
    assert "%MAE on halves" in page and "women&#39;s {{ 65+ }}" in page


def test_groups_sum_to_the_total_with_every_kind_of_method(demo):
    query = """
        select count(*), max(abs(groups - estimate) / (estimate + 1)) from (
            select method, year, level, zone_id, sum(estimate) as groups
            from zone_groups group by 1, 2, 3, 4
        ) as sums join zone_population using (method, year, level, zone_id)
    """
    [(rows, gap)] = demo.rows(query)
    assert rows == demo.value("select count(*) from zone_population") and gap < 1e-6


def test_groups_that_miss_their_total_are_refused(files):
    (files.folder / "c.csv").write_text("id,all,men,women\nwest,10,4,6\neast,10,4,3\n")
    census = {"file": "c.csv", "population": "all", "groups": ["men", "women"], "year": 2020}
    zones = files.zones("z.gpkg", {name: TOWNS[name] for name in ("west", "east")})
    with pytest.raises(
        InputError, match=r"do not sum to the total.*See east \(row 3, 10 people\)$"
    ):
        files.write(zones={"towns": zones | {"census": census}}).check()
