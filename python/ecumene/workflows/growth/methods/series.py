"""Each series forecast by the class of model that did best on its own later years."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.common.progress import tracked
from ecumene.geo.grid import Array
from ecumene.workflows.growth.methods import arima_ets

MODELS = ("arima", "ets", "log_linear")
SHORTEST_WINDOW = 6  # years
WINDOWS = 5
CHUNK = 1000  # series in a task
CEILING = 1e6  # times a series' highest value: only there to keep forecasts finite


class Forecasts(NamedTuple):
    """Each array's first axis is the series."""

    errors: Array  # [model]: the mean over the windows of MdAPE, or NaN
    chosen: Array  # a name in MODELS, or the fallback: zero, constant or short
    form: Array  # such as ARIMA(0,1,0)
    bands: Array  # [value, lower, upper; years ahead]
    trials: Array  # [window, year]: the chosen model's forecasts of the last WINDOWS years, or NaN


def forecast(series: Array, horizon: int, floor: float = 0) -> Forecasts:
    """Forecast rows of yearly values that are not negative.

    A row starts after its last NaN. No forecast is below `floor` times the row's lowest value.
    """
    count = len(series)
    lengths = np.isfinite(series)[:, ::-1].cumprod(axis=1).sum(axis=1)
    chunks = [*_chunks(lengths)]
    tasks = (series[rows, -lengths[rows[0]] :] for rows in chunks)
    whole = _held(np.zeros((count, 1)), horizon)
    parts = tracked(run_tasks(_forecast, tasks, horizon, floor), "Series forecast", len(chunks))
    for rows, part in zip(chunks, parts, strict=True):
        _put(whole, rows, part)
    return whole


def mdape(trials: Array, series: Array) -> Array:
    """The mean, over the windows, of the median absolute percentage error of `trials`."""
    actual = last_years(series)[:, None]
    errors = np.ma.masked_invalid(100 * np.abs(trials - actual) / np.where(actual, actual, np.nan))
    return np.ma.median(errors, axis=2).mean(axis=1).filled(np.nan)


def last_years(series: Array) -> Array:
    """The values that trials forecast, with NaN before a series starts."""
    return np.pad(1.0 * series, [(0, 0), (WINDOWS, 0)], constant_values=np.nan)[:, -WINDOWS:]


def _chunks(lengths: Array) -> Iterator[Array]:
    for length in np.unique(lengths[lengths > 0]):
        rows = np.flatnonzero(lengths == length)
        yield from np.array_split(rows, -(-len(rows) // CHUNK))


def _put(whole: Forecasts, rows: Array, part: Forecasts) -> None:
    for into, values in zip(whole, part, strict=True):
        into[rows] = values


def _windows(seen: int) -> Iterator[tuple[int, int]]:
    """Each window's number, which is also its first trial year's, and the years that it holds."""
    return ((WINDOWS - seen + n, n) for n in range(max(seen - WINDOWS, SHORTEST_WINDOW), seen))


def _forecast(series: Array, horizon: int, floor: float) -> Forecasts:
    whole = _held(series, horizon)
    varies = np.ptp(series, axis=1) > 1e-6 * series.max(axis=1)
    if varies.any():
        fit = _by_rolling_origin if series.shape[1] > SHORTEST_WINDOW else _short
        _put(whole, varies, fit(series[varies], horizon, floor))
    return whole


def _held(series: Array, horizon: int) -> Forecasts:
    count = len(series)
    trials = np.full((count, WINDOWS, WINDOWS), np.nan)
    for window, years in _windows(series.shape[1]):
        trials[:, window, window:] = series[:, [years - 1]]
    fallback = "constant" if series.shape[1] > 1 else "short"
    return Forecasts(
        np.full((count, len(MODELS)), np.nan),
        np.where(series[:, -1] > 0, fallback, "zero").astype(object),
        np.full(count, "last value", object),
        np.tile(series[:, -1, None, None], (1, 3, horizon)),
        trials,
    )


def _short(series: Array, horizon: int, floor: float) -> Forecasts:
    form, bands = _predicted("drift", series, series.shape[1] + horizon, floor)
    chosen = np.full(len(series), "short", object)
    return _held(series, horizon)._replace(chosen=chosen, form=form, bands=bands)


def _by_rolling_origin(series: Array, horizon: int, floor: float) -> Forecasts:
    count, seen = series.shape
    trials = np.full((len(MODELS), count, WINDOWS, WINDOWS), np.nan)
    for number, model in enumerate(MODELS):
        for window, years in _windows(seen):
            bands = _predicted(model, series[:, :years], seen + horizon, floor)[1]
            trials[number, :, window, window:] = bands[:, 0, : seen - years]
    errors = np.column_stack([mdape(each, series) for each in trials])
    errors[series.min(axis=1) <= 0, MODELS.index("log_linear")] = np.nan
    best = np.nan_to_num(errors, nan=np.inf).argmin(axis=1), np.arange(count)
    refits = [_predicted(model, series, seen + horizon, floor) for model in MODELS]
    form, bands = (np.array(part)[best] for part in zip(*refits, strict=True))
    return Forecasts(errors, np.array(MODELS)[best[0]], form, bands, trials[best])


def _predicted(model: str, series: Array, length: int, floor: float) -> tuple[Array, Array]:
    """The forms and bands of one class of model, up to `length` years from the start."""
    lowest, highest = series.min(axis=1)[:, None, None], series.max(axis=1)[:, None, None]
    in_logs = model == "log_linear"
    process = arima_ets.line if in_logs else getattr(arima_ets, model)
    fit = process(np.log(np.where(series > 0, series, 1)) if in_logs else series, length)
    bands = fit.mean[:, None] + fit.margin[:, None] * np.array([0, -1, 1])[:, None]
    bands = np.exp(np.minimum(bands, 700)) if in_logs else bands
    return fit.form, np.clip(bands, floor * lowest, CEILING * highest)
