"""Forecasts of settlement and land use, in years that they did not learn from."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from accuracy.kit import Score, pairs, ran

MERIT = "figure of merit"
# The place, its study, the year scored, and whether it counts in the mean lead over `neighbours`.
# Rajshahi's maps are modelled, and Bavaria's change method, so neither does.
GROWTH = [
    ("Valledupar", "valledupar/study.yml", 2015, True),
    ("Valledupar", "valledupar/rival.yml", 2018, True),
    ("Rajshahi", "rajshahi/study.yml", 2020, False),
    ("Bavaria", "bavaria/study.yml", 2018, False),
]
LAND_USE = [
    ("Plum Island", "plum_island/study.yml", 1999, True),
    ("Figueiredo", "figueiredo/study.yml", 2022, True),
    ("Valledupar", "valledupar/land_use.yml", 2015, False),
    ("Bavaria", "bavaria/land_use.yml", 2018, False),
]
MOST_CELLS = {"Bavaria": 12_206}  # a straight line through its maps, with no cell taken back
AMOUNTS = "select * from growth_demand_accuracy where zone_id is null order by year"
BRIER = """
select sum(cells * brier) / sum(cells), (sum(built_cells) / sum(cells))::float8
from growth_reliability where year = %s
"""


def scores() -> Iterator[Score]:
    leads, amounts = [], []
    for workflow, model, places in ("growth", "forecast", GROWTH), (
        "land_use", "simulation", LAND_USE,
    ):  # fmt: skip
        query = f"""
            select model, figure_of_merit from {workflow}_accuracy
            where year = %s and model not in ('no_change', 'scaled', 'population_only')
            order by model <> 'neighbours', model
        """
        for name, study, year, counts in places:
            place = f"{name}, {year}"
            with ran(study) as results:
                merit = pairs(results, query, year)
                own, plain = merit.pop(model), merit["neighbours"]
                leads += [own / plain] * counts
                yield Score(place, MERIT, model, own, merit, at_least=0.95 * plain)
                if workflow == "growth":
                    amounts.append(rows := results.query(AMOUNTS))
                    yield _demand(place, rows.iloc[-1], MOST_CELLS.get(name))
                    [(brier, rate)] = results.query(BRIER, year).to_numpy()
                    yield Score(place, "Brier score", model, brier, {"one rate": rate * (1 - rate)})
    mean_lead = float(np.exp(np.log(leads).mean()))
    yield Score("Four forecasts", f"{MERIT} over neighbours'", "both", mean_lead, {}, at_least=1.2)
    yield from _all_demands(amounts)


def _demand(place: str, row: pd.Series, most: int | None) -> Score:
    others = {"observed": row.observed_new, "line": row.line_new}
    others["constant density"] = row.constant_density_new
    return Score(place, "new cells", "forecast", row.forecast_new, others, at_most=most)


def _all_demands(amounts: list[pd.DataFrame]) -> Iterator[Score]:
    last, place = pd.concat(rows.tail(1) for rows in amounts), "All growth forecasts"
    own, line = (
        float(np.abs(np.log(new / last.observed_new)).mean())
        for new in (last.forecast_new, last.line_new)
    )
    yield Score(place, "mean log error of new cells", "forecast", own, {"line": line}, at_most=line)
    every = pd.concat(amounts)
    covered = float(np.average(every.coverage_pct, weights=every.zones))
    yield Score(place, "% of zones and years in the 95% interval", "forecast", covered, {}, 80)
