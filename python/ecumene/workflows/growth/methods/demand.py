"""The series behind demand, and the choice between two ways from people to built cells.

`built_density` is the paper's: people × built share / people per built cell. `gross_density`
divides all of a zone's people by its built cells, and so does not depend on the population map.
"""

from typing import NamedTuple

import numpy as np

from ecumene.geo.grid import Array
from ecumene.workflows.growth.methods.history import SATURATED, share_of
from ecumene.workflows.growth.methods.series import WINDOWS, Forecasts, forecast, last_years, mdape

DENSITY_FLOOR = 0.5  # of the lowest seen: a trend towards 0 would ask for all the land there is


class Route(NamedTuple):
    errors: Array  # [zone]: rolling-origin MdAPE of built cells
    spread: Array  # [zone, years ahead]: the standard error of ln(built cells)


def forecast_series(
    people: Array, ratio: Array, cells: Array, horizon: int
) -> dict[str, Forecasts]:
    """From arrays of [zone, year]. A density of 0, or of no cells, counts as missing."""

    def per_cell(people: Array) -> Array:
        return np.where((people > 0) & (cells > 0), people / np.maximum(cells, 1), np.nan)

    saturated = ratio[:, -1] >= SATURATED
    ratio = np.where(saturated[:, None], SATURATED, np.where(ratio < SATURATED, ratio, np.nan))
    ratios = forecast(np.where(np.isnan(ratio[:, -1:]), 0, ratio), horizon)
    ratios.chosen[saturated] = "saturated"
    built = people * share_of(np.nan_to_num(ratio, nan=SATURATED))
    return {
        "ratio": ratios,
        "built_density": forecast(per_cell(built), horizon, DENSITY_FLOOR),
        "gross_density": forecast(per_cell(people), horizon, DENSITY_FLOOR),
    }


def routes(
    series: dict[str, Forecasts], people: Array, cells: Array, all_observed: bool
) -> dict[str, Route]:
    """How well each way would have forecast the built cells of the last training years."""
    everyone, horizon = last_years(people)[:, None], series["ratio"].bands.shape[2]
    housed = {
        "built_density": everyone * share_of(series["ratio"].trials),
        "gross_density": everyone,
    }
    at_origin = last_years(cells[:, :-1])[:, :, None]
    found = {}
    for name, them in housed.items():
        trials = np.maximum(them / series[name].trials, at_origin)
        spread = _spread(trials if all_observed else trials * np.nan, cells, horizon)
        found[name] = Route(mdape(trials, cells), spread)
    return found


def better_route(found: dict[str, Route], cells: Array) -> str:
    """The route with less error over all zones, each weighing as its built cells."""
    errors = np.array([route.errors for route in found.values()])
    totals = np.nan_to_num(errors * ~np.isnan(errors).any(axis=0)) @ cells[:, -1]
    return list(found)[totals.round(6).argmin()]


def _spread(trials: Array, cells: Array, horizon: int) -> Array:
    """Trial errors, grown with the horizon as for a random walk with an estimated drift.

    Without trials, a year's error is taken to be as large as a year's growth.
    """

    def growth_of_variance(ahead: Array) -> Array:
        return ahead * (1 + ahead / (cells.shape[1] - 1))

    logs = np.log(np.maximum(cells, 1))
    ahead = np.maximum(np.arange(WINDOWS) - np.arange(WINDOWS)[:, None] + 1, 1)
    misses = (np.log(np.maximum(trials, 1)) - last_years(logs)[:, None]) ** 2
    tried = np.ma.masked_invalid(misses / growth_of_variance(ahead)).mean(axis=(1, 2))
    yearly = np.where(np.ma.getmaskarray(tried), (np.diff(logs) ** 2).mean(axis=1), tried.data)
    # Cells come whole and by chance, however well the trend fits.
    chance = np.diff(cells).mean(axis=1) / np.maximum(cells[:, -1], 1) ** 2
    return np.sqrt(np.maximum(yearly, chance)[:, None] * growth_of_variance(np.arange(horizon) + 1))
