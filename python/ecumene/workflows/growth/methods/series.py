"""Forecasts of many short series, from the years in which they were observed and no others."""

from typing import NamedTuple

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.geo.grid import Array
from ecumene.workflows.growth.methods import arima_ets, periods
from ecumene.workflows.growth.methods.people import between

MODELS = ("arima", "ets", "log_linear")
FEWEST = arima_ets.FEWEST_FOR_AICC  # evenly spaced values that the models need
CHUNK = 1000  # series in a task
CEILING = 1e6  # times a series' highest value: only there to keep forecasts finite
POOLED_PERIODS = 1  # the weight of all series' median trend in a short one's own
SIDES = np.array([0, -1, 1])[:, None]


class Forecasts(NamedTuple):
    """Each array's first axis is the series."""

    fallback: Array  # zero, constant or short; None where the MODELS were fitted
    forms: Array  # [model], such as ARIMA(0,1,0)
    means: Array  # [model, years ahead], or NaN
    bands: Array  # [value, lower, upper; years ahead]: the median of the models, or the fallback


def forecast(series: Array, horizon: int, floor: float = 0) -> Forecasts:
    """Forecast [series, year], whose values are not negative, and are NaN where not observed.

    No forecast is below `floor` times the row's lowest value.
    """
    count, length = series.shape
    years = np.flatnonzero(~np.isnan(series).all(axis=0))
    years = years if len(years) else np.array([length - 1])
    values, ahead = series[:, years], np.arange(horizon) + length - years[-1]
    last = np.nan_to_num(values[:, -1])
    lowest = np.fmin(np.fmin.reduce(values, axis=1), last)
    highest = np.fmax(np.fmax.reduce(values, axis=1), last)
    varies = (highest - lowest > 1e-6 * highest) & (last > 0)
    found = Forecasts(
        np.select([varies, last > 0], ["short", "constant"], "zero").astype(object),
        np.full((count, len(MODELS)), None),
        np.full((count, len(MODELS), horizon), np.nan),
        np.tile(last[:, None, None], (1, 3, horizon)),
    )
    if not varies.any():
        return found
    found.bands[varies] = _damped_trend(years, values[varies], ahead)

    steps = np.diff(years)[::-1]
    even = values[:, -1 - (steps == steps[0]).cumprod().sum() :]
    rows = np.flatnonzero(varies & (even > 0).all(axis=1) & (even.shape[1] >= FEWEST))
    chunks = [rows[at : at + CHUNK] for at in range(0, len(rows), CHUNK)]
    fits = run_tasks(_modelled, (even[x] for x in chunks), ahead / steps[0])
    for chunk, (forms, bands) in zip(chunks, fits, strict=True):
        found.fallback[chunk], found.forms[chunk] = None, forms
        found.means[chunk], found.bands[chunk] = bands[:, :, 0], np.median(bands, axis=1)
    limits = floor * lowest[:, None, None], CEILING * highest[:, None, None]
    return found._replace(bands=np.clip(found.bands, *limits))


def _damped_trend(years: Array, values: Array, ahead: Array) -> Array:
    """The median yearly change in logarithms, drawn toward that of all series, and damped."""
    logs = np.log(np.where(values > 0, values, np.nan))
    changes = np.ma.masked_invalid(np.diff(logs) / np.diff(years))
    own, count = np.ma.median(changes, axis=1).filled(0), changes.count(axis=1)
    rate = (count * own + POOLED_PERIODS * np.median(own)) / (count + POOLED_PERIODS)
    size = np.sqrt((changes**2).mean(axis=1).filled(0))  # a year's error is as large as its change
    moved = (rate[:, None] + 1.96 * size[:, None] * SIDES.T)[..., None]
    moved = moved * periods.damped(ahead[-1])[ahead - 1]
    return values[:, -1, None, None] * np.exp(np.minimum(moved, np.log(CEILING)))


def _modelled(series: Array, ahead: Array) -> tuple[Array, Array]:
    """Forms as [series, model], and bands as [series, model, side, year]. `ahead` is in steps."""
    steps = int(np.ceil(ahead[-1]))
    length, last = series.shape[1] + steps, np.repeat(series[:, -1:], 3, axis=0)
    fits = arima_ets.arima(series, length), arima_ets.ets(series, length)
    line = arima_ets.line(np.log(series), length)
    each = []
    for fit in *fits, line:
        bands = fit.mean[:, None] + fit.margin[:, None] * SIDES
        bands = np.exp(np.minimum(bands, 500)) if fit is line else bands
        yearly = between(np.arange(steps + 1), np.hstack([last, bands.reshape(-1, steps)]), ahead)
        each.append(yearly.reshape(len(series), 3, -1))
    return np.column_stack([fit.form for fit in (*fits, line)]), np.stack(each, axis=1)
