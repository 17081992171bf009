"""Forecasts of settlement and land use, in years that they did not learn from."""

from collections.abc import Iterator

from accuracy.kit import Score, pairs, ran

PLACES = [
    ("Valledupar", "valledupar/study.yml", "growth", "forecast", 2015),
    ("Valledupar", "valledupar/rival.yml", "growth", "forecast", 2018),
    ("Plum Island", "plum_island/study.yml", "land_use", "simulation", 1999),
]


def scores() -> Iterator[Score]:
    for place, study, workflow, model, year in PLACES:
        query = f"select model, figure_of_merit from {workflow}_accuracy where year = %s"
        with ran(study) as results:
            merit = pairs(results, query, year)
        yield Score(f"{place}, {year}", "figure of merit", model, merit.pop(model), merit)
