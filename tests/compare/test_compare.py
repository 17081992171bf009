"""One generated study, scored in the database and again here with whole arrays."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage
from shapely import box

from support import CELL, LAEA, NORTH, WEST, grid_of

SHAPE = (40, 60)
RANDOM = np.random.default_rng(0)
ROW, COL = np.indices(SHAPE)
TRUTH = RANDOM.poisson(40 * np.exp(-np.hypot(ROW - 14, COL - 14) / 5) + 0.1) * (COL < 50)
TRUTH[5:15, 57] = 9  # households outside every zone
TRUTH[38:, 40:45] += 1  # so that each zone has ten homes without a risk
REGION = (COL < 50) | (TRUTH > 0)
ZONES = {None: REGION, "west": COL < 30, "east": (COL >= 30) & (COL < 50)}
NOISY = (TRUTH * RANDOM.lognormal(0, 0.5, SHAPE) + (RANDOM.random(SHAPE) < 0.2)).astype("f4")
RISK = np.where(ROW < 38, (COL // 10 / 10).astype("f4"), np.nan)
CENSUS = {"west": 5000, "east": 300}


def blocks(cells, size=10):
    return np.add.reduceat(
        np.add.reduceat(cells, range(0, SHAPE[0], size), dtype=float), range(0, SHAPE[1], size), 1
    )


def gofr(estimate, truth):
    return ((estimate - truth) ** 2).sum() / ((truth - truth.mean()) ** 2).sum()


def density(people):
    disc = 1.0 * (np.hypot(*np.indices((13, 13)) - 6) * CELL <= np.sqrt(1e6 / np.pi))
    total, land = (
        ndimage.convolve(1.0 * x, disc, mode="constant") for x in (people * REGION, REGION)
    )
    return 100 * total[REGION] / land[REGION]


COARSE = blocks(TRUTH) * 1.25


@pytest.fixture(scope="module")
def study(new_project):
    project = new_project("compared")
    row, col = np.nonzero(TRUTH)
    points = {"x": WEST + (col + 0.5) * CELL, "y": NORTH - (row + 0.5) * CELL}
    pd.DataFrame(points | {"n": TRUTH[row, col]}).to_csv(project.folder / "homes.csv", index=False)
    kilometres = replace(grid_of(4, 6), cell_width=1000, cell_height=1000)
    maps = {
        "same": (np.where(TRUTH > 0, TRUTH, np.nan), None, 2020),
        "flat": (np.full(SHAPE, TRUTH[REGION].mean()), None, 2020),
        "noisy": (NOISY, None, 2020),
        "older": (TRUTH / 1.1**2, None, 2018),
        "coarse": (COARSE, kilometres, 2020),
    }
    for name, (cells, grid, _) in maps.items():
        project.raster(f"{name}.tif", cells, grid=grid)
    shapes = {"west": box(0, 0, 30, 40), "east": box(30, 0, 50, 40)}
    reference = {"file": "homes.csv", "x": "x", "y": "y", "crs": LAEA, "value": "n", "year": 2020}
    return project.write(
        grid={"like": "risk", "tile": 16},
        zones={"halves": project.zones("halves.gpkg", shapes, list(CENSUS.values()))},
        layers={"risk": project.raster("risk.tif", RISK, "intensive")},
        population={"from": "halves", "methods": {"area": {}}},
        compare={
            "reference": reference,
            "maps": {name: {"file": f"{name}.tif", "year": x[2]} for name, x in maps.items()},
            "by": "halves",
            "growth_rate": 0.1,
            "risk": {"layer": "risk", "thresholds": [0, 0.2]},
            "composite": {"urban": "coarse", "elsewhere": "noisy", "rescale_to": "halves"},
        },
    ).run()


def scores(study, table, name, **where):
    tests = "".join(f" and {column} is not distinct from %s" for column in where)
    return study.frame(f"select * from {table} where map = %s{tests}", name, *where.values())


def accuracy(study, name, zone=None, resolution="native"):
    return scores(study, "map_accuracy", name, zone_id=zone, resolution=resolution).iloc[0]


def test_the_reference_itself_scores_0_and_a_flat_map_1(study):
    assert accuracy(study, "same").gofr == accuracy(study, "same", None, "1km").gofr == 0
    assert accuracy(study, "flat").gofr == pytest.approx(1)


def test_a_map_of_another_year_is_rescaled(study):
    assert accuracy(study, "older").gofr == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("zone", ZONES)
def test_scores_everywhere_and_by_zone(study, zone):
    m, g = NOISY[ZONES[zone]].astype(float), TRUTH[ZONES[zone]]
    expected = {
        "cells": len(g),
        "gofr": gofr(m, g),
        "gofr_normalised": gofr(m / m.sum(), g / g.sum()),
        "bias": (m - g).mean(),
        "rmse": np.sqrt(((m - g) ** 2).mean()),
    }
    assert dict(accuracy(study, "noisy", zone)[list(expected)]) == pytest.approx(expected)
    found = scores(study, "map_correspondence", "noisy", zone_id=zone, resolution="native")
    gaps = [abs(blocks((NOISY - TRUTH) * ZONES[zone], size)).sum() for size in found.window_cells]
    assert list(found.doc) == pytest.approx(1 - np.array(gaps) / 2 / g.sum())
    assert len(found) == 16


def test_maps_are_summed_to_1_km_and_the_points_onto_each_grid(study):
    counted = blocks(REGION) > 0
    for name, cells in ("noisy", blocks(NOISY)), ("coarse", COARSE):
        expected = gofr(cells[counted], blocks(TRUTH)[counted])
        assert accuracy(study, name, None, "1km").gofr == pytest.approx(expected, rel=1e-5)
    assert accuracy(study, "coarse").gofr == pytest.approx(expected, rel=1e-5)


def test_methods_are_compared_too(study):
    expected = gofr(study.map("area")[REGION], TRUTH[REGION])
    assert accuracy(study, "area").gofr == pytest.approx(expected)


@pytest.mark.parametrize(("name", "people"), [("noisy", NOISY), ("reference", TRUTH)])
def test_summaries_rest_on_the_density_within_a_km2_of_land(study, name, people):
    per_km2 = density(people)
    cumulative = np.cumsum(people[REGION][np.argsort(per_km2)]) / people[REGION].sum()
    rest = np.arange(len(per_km2), 0, -1) / len(per_km2)
    found = scores(study, "map_summary", name, resolution="native").iloc[0]
    assert found.total == pytest.approx(people[REGION].sum())
    assert found.max_density == pytest.approx(per_km2.max())
    assert found.urban_pct == pytest.approx(100 * (per_km2 > 1000).mean())
    pareto = 100 * rest[rest < cumulative][0]
    assert found.smoothed_pareto_number == pytest.approx(pareto, abs=0.11)


def test_profiles_and_pairs(study):
    m, g = density(NOISY).round(6), density(TRUTH).round(6)
    g[g <= 10] = 11  # the sparsest cells rest on a few homes in all, so they count with the next
    for row in scores(study, "map_profiles", "noisy", resolution="native").itertuples():
        assert row.true_positives == ((m > row.threshold) & (g > row.threshold)).sum()
        assert row.accuracy == pytest.approx(((m > row.threshold) == (g > row.threshold)).mean())
    pairs = scores(study, "map_pairs", "same", resolution="native", measure="people")
    assert (pairs.map_from == pairs.reference_from).all()
    assert pairs.cells[pairs.map_from == 1].item() == (TRUTH == 1).sum()


@pytest.mark.parametrize("zone", ZONES)
def test_people_at_risk(study, zone):
    known = ZONES[zone] & ~np.isnan(RISK)
    spread = np.kron(COARSE / np.maximum(blocks(REGION), 1), np.ones((10, 10))) * REGION
    for name, people in ("noisy", NOISY), ("reference", TRUTH), ("coarse", spread):
        found = scores(study, "map_risk", name, zone_id=zone).iloc[0]
        assert found.mean_risk == pytest.approx(np.average(RISK[known], weights=people[known]))
        assert found.people_without_data == pytest.approx(people[38:][ZONES[zone][38:]].sum())
        above = scores(study, "map_risk_thresholds", name, zone_id=zone, threshold=0.2)
        assert above.people.item() == pytest.approx(people[known & (COL >= 30)].sum())
    bins = scores(study, "map_risk_distribution", "reference", zone_id="west")
    expected = {n / 10: TRUTH[:38][COL[:38] // 10 == n].sum() for n in range(3)}
    assert dict(zip(bins.risk_to, bins.people, strict=True)) == expected


def test_the_composite_takes_urban_cells_from_one_map_and_meets_the_census(study):
    assert (COARSE > 1000).sum() == 1
    urban = np.kron(COARSE, np.full((10, 10), 0.01))
    mixed = np.where(urban > 10, urban, NOISY)
    expected = sum(mixed * ZONES[x] * n / mixed[ZONES[x]].sum() for x, n in CENSUS.items())
    assert study.map("composite") == pytest.approx(expected, rel=1e-5)
    assert accuracy(study, "composite").gofr == pytest.approx(
        gofr(expected[REGION], TRUTH[REGION]), rel=1e-5
    )


def test_maps_are_published_at_1_km_without_the_reference(study):
    total = "select map, sum((st_summarystats(rast)).sum) from compared_tiles group by map"
    people = {"same": TRUTH, "older": TRUTH, "noisy": NOISY, "coarse": COARSE}
    expected = {name: cells.sum() for name, cells in people.items()}
    expected |= {"area": 5300, "composite": 5300, "flat": TRUTH[REGION].mean() * TRUTH.size}
    assert dict(study.rows(total)) == pytest.approx(expected, rel=1e-5)
    assert {name for (name,) in study.rows("select map from maps")} == {"area", "composite"}


def test_only_scores_at_1_km_are_ranked(study):
    assert accuracy(study, "same", None, "1km")["rank"] == 1
    assert pd.isna(accuracy(study, "same")["rank"])
