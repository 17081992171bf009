"""Each zone's trend, from two years of real counts to a later one that it has not seen."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from accuracy.kit import Score
from benchmarks.kit import STUDIES
from ecumene.geo.grid import Array
from ecumene.workflows.population.methods.draws import TAILS
from ecumene.workflows.population.methods.total_draws import projected_factors
from ecumene.workflows.population.projection import (
    USUAL_RATE_SPREAD,
    log_spreads,
    on_trend,
    rate_spread,
)

BACKTESTS = (2000, 2010, 2020), (2000, 2005, 2010), (2012, 2016, 2020)


def scores() -> Iterator[Score]:
    table = pd.read_csv(STUDIES / "bavaria/population.csv")
    people = table.pivot(index="nuts", columns="year", values="population").astype(float)
    for start, end, year in BACKTESTS:
        first, second, truth = (people[x].to_numpy() for x in (start, end, year))
        spans = (year - end) / (end - start)
        guesses = {
            "trend": on_trend(first, second, end - start, year - start),
            "straight line": second + (second - first) * spans,
            "one rate for all": second * (second.sum() / first.sum()) ** spans,
            "no change": second,
        }
        errors = {name: 100 * abs(x - truth).sum() / truth.sum() for name, x in guesses.items()}
        place = f"Bavaria, {start} and {end} to {year}"
        yield Score(place, "%MAE", "trend", errors.pop("trend"), errors)
    yield from _intervals(people)


def _intervals(people: pd.DataFrame) -> Iterator[Score]:
    """From every pair of years five or ten apart, to each of the ten years after them."""
    rows = []
    for span, end, ahead in itertools.product((5, 10), people, range(1, 11)):
        if end - span in people and end + ahead in people:
            first, second, truth = (people[end + x].to_numpy() for x in (-span, 0, ahead))
            by_trend = on_trend(first, second, span, span + ahead)
            rows.append(
                ("trend", ahead, *_held(by_trend, truth, rate_spread(first, second, span), ahead))
            )
            by_rate = second * (second.sum() / first.sum()) ** (ahead / span)
            rows.append(
                ("one rate, one census", ahead, *_held(by_rate, truth, USUAL_RATE_SPREAD, ahead))
            )
    found = pd.DataFrame(rows, columns=["model", "ahead", "zones", "total"])
    for (model, own), what in itertools.product(found.groupby("model"), ("zones", "total")):
        by_year = {f"{x} ahead": own[what][own.ahead == x].mean() for x in (1, 5, 10)}
        place, measure = f"Bavaria, {len(own)} projections", f"90% intervals hold the {what}, %"
        yield Score(place, measure, str(model), own[what].mean(), by_year)


def _held(guess: Array, truth: Array, rates: float, years: int) -> list[float]:
    draws = guess[:, None] * projected_factors(len(guess), *log_spreads(rates, years), seed=0)
    low, high = np.quantile(np.vstack([draws, draws.sum(axis=0)]), TAILS, axis=1)
    is_held = 100.0 * pd.Series([*truth, truth.sum()]).between(low, high).to_numpy()
    return [is_held[:-1].mean(), is_held[-1]]
