"""No figure of a reference of households, and no difference of two, rests on a few of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from shapely import box

from ecumene.workflows.compare.methods import privacy
from support import LAEA, grid_of, in_metres

RISKS = """
select zone_id, threshold, people from map_risk_thresholds where map = 'reference'
union all select zone_id, risk_to, people from map_risk_distribution where map = 'reference'
union all select zone_id, null, mean_risk from map_risk where map = 'reference'
order by 1, 2, 3
"""


def flooded(project, wet_homes, maps, at=(2.5, 2.5)):
    """Sixty homes of four on dry land, and some of thirteen in one flooded cell."""
    depth = np.zeros((20, 20))
    depth[2, 2] = 1.5
    cells = np.array(
        [(x + 0.5, y + 0.5) for x in range(5, 15) for y in range(8, 14)] + [at] * wet_homes
    )
    homes = pd.DataFrame(
        shapely.get_coordinates(in_metres(shapely.points(cells))), columns=["x", "y"]
    )
    homes.assign(n=[4] * 60 + [13] * wet_homes).to_csv(project.folder / "homes.csv", index=False)
    project.raster("fine.tif", np.ones((20, 20)))
    project.raster("wide.tif", np.ones((20, 30)))
    project.raster(
        "coarse.tif",
        np.ones((2, 2)),
        grid=replace(grid_of(2, 2), cell_width=1000, cell_height=1000),
    )
    return project.write(
        zones={
            "halves": project.zones(
                "halves.gpkg", {"w": box(0, 0, 10, 20), "e": box(10, 0, 20, 20)}
            )
        },
        layers={"depth": project.raster("depth.tif", depth, "intensive")},
        compare={
            "reference": {"file": "homes.csv", "x": "x", "y": "y", "crs": LAEA, "value": "n"},
            "maps": {name: {"file": f"{name}.tif"} for name in maps},
            "by": "halves",
            "risk": {"layer": "depth", "thresholds": [0.5]},
        },
    ).run()


def test_one_home_in_a_flooded_cell_is_in_no_figure_of_its_own(new_project):
    project = flooded(new_project("one_home"), 1, ["fine"])
    figures = {x for *_, x in project.rows(RISKS)}
    assert figures <= {None, 0, 120, 133, 253} and {None, 253} <= figures
    people = "select people from map_distribution where map = 'reference' and people > 0"
    assert min(x for (x,) in project.rows(people)) >= 40


def test_no_count_of_cells_tells_the_size_of_a_lone_home(new_project):
    project = flooded(new_project("lone_home"), 1, ["fine"], at=(0.5, 19.5))
    # In its corner, only the lone home gives a cell over ten people.
    highest = "select max(reference_from) from map_pairs where (measure, resolution) = (%s, %s)"
    assert 3 < project.value(highest, "people", "native") <= 4
    bins = project.rows(
        "select pairing, sum(points) from int_compare_bins where points > 0 "
        "group by map, resolution, pairing, reference_low, reference_high"
    )
    assert {x for x, _ in bins} == {"density", "people"} and min(x for _, x in bins) > 9.99


def test_a_home_off_the_studys_grid_is_in_no_maps_total(new_project, capsys):
    project = flooded(new_project("home_beyond"), 1, ["wide", "fine"], at=(22.5, 2.5))
    assert capsys.readouterr().err.count("Left out 1 point of homes.csv") == 1
    totals = project.rows("select total from map_summary where map = 'reference'")
    totals += project.rows("select reference_people from map_accuracy where zone_id is null")
    assert len(totals) > 2 and [x for (x,) in totals] == pytest.approx([240] * len(totals))


def test_ten_homes_are_counted_whatever_maps_are_listed(new_project):
    project = flooded(new_project("ten_homes"), 10, ["coarse"])
    figures = project.rows(RISKS)
    assert {("w", 0.5, 130), ("e", 0.5, 0), (None, 0.5, 130)} <= {*figures}
    assert flooded(project, 10, ["coarse", "fine"]).rows(RISKS) == figures


def test_a_zone_that_differs_by_a_few_homes_is_shown_on_one_grid():
    points = {"fine": [50, 50, 50, 50], "coarse": [49, 51, 30, 70]}
    rows = [
        (grid, zone, n, 3.0 * n)
        for grid, x in points.items()
        for zone, n in zip("abcd", x, strict=True)
    ]
    shown = privacy.shown_on_grids(
        pd.DataFrame(rows, columns=["grid_id", "zone_id", "points", "people"])
    )
    assert shown == {"fine": ["a", "b", "c", "d"], "coarse": ["c", "d"]}


@pytest.mark.parametrize("seed", range(20))
def test_published_risks_and_their_differences_rest_on_none_or_ten(seed):
    random = np.random.default_rng(seed)
    risk = np.where(random.random(300) < 0.02 * (seed % 4), np.nan, random.geometric(0.45, 300))
    zone = random.choice(np.array(["a", "b", "c", None]), 300, p=[0.6, 0.3, 0.08, 0.02])
    bins = pd.DataFrame(
        {"zone_id": zone, "risk_from": risk - 1, "risk_to": risk, "lowest": risk, "points": 1.0}
    )
    everywhere, *zones = privacy.risk_figures(bins, [1, 3, 6], ["a", "b"])
    assert everywhere.thresholds[:1] == [1]

    def assert_safe(chosen, cuts):
        above = [chosen.sum(), 0, *((chosen & (risk > x)).sum() for x in cuts)]
        assert not privacy.are_too_few(np.subtract.outer(above, above)).any()

    assert_safe(np.ones(300, bool), [*everywhere.thresholds, *everywhere.edges[1:]])
    for cuts_of in (lambda x: x.thresholds), (lambda x: x.edges and [*x.thresholds, *x.edges[1:]]):
        shown = [x.zone_id for x in zones if cuts_of(x)]
        for chosen in *(zone == x for x in shown), ~np.isin(zone.astype(str), shown):
            assert_safe(chosen, cuts_of(everywhere))
