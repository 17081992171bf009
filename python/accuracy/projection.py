"""Each zone's trend, from two years of real counts to a later one that it has not seen."""

from collections.abc import Iterator

import pandas as pd

from accuracy.kit import Score
from benchmarks.kit import STUDIES
from ecumene.workflows.population.projection import on_trend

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
