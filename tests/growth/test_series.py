import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecumene.geo.rounding import largest_remainder
from ecumene.workflows.growth.methods import arima_ets, history, people
from ecumene.workflows.growth.methods.series import MODELS, forecast

YEARS = np.arange(11.0)


def test_a_series_takes_the_median_of_its_models():
    found = forecast(np.array([100 + 7 * YEARS, 50 * 1.1**YEARS]), 2)
    assert found.bands[0, 0] == pytest.approx([177, 184])
    assert found.means[1, MODELS.index("log_linear")] == pytest.approx(
        50 * 1.1 ** np.array([11, 12])
    )
    assert found.bands[:, 0] == pytest.approx(np.median(found.means, axis=1))


def test_maps_five_years_apart_are_fitted_in_steps_of_five():
    series = np.full((1, 33), np.nan)
    series[0, ::5] = 100 + 7 * np.arange(0, 31, 5)
    found = forecast(series, 4)
    assert found.fallback[0] is None
    assert found.bands[0, 0] == pytest.approx(100 + 7 * np.arange(33, 37))


def test_the_line_has_the_textbook_prediction_interval():
    # Slope 0.8 and squared residuals of 3.6; t(3) is 3.182, and 1 + 1/5 + 9/10 is 2.1.
    fit = arima_ets.line(np.array([[1.0, 3, 2, 5, 4]]), 6)
    assert fit.mean[0, 0] == pytest.approx(5.4)
    assert fit.margin[0, 0] == pytest.approx(3.1824 * np.sqrt(3.6 / 3 * 2.1), rel=1e-4)


def test_arima_finds_the_process_and_its_intervals_cover():
    steps = np.random.default_rng(1).normal(2, 1, (400, 31))
    series = steps.cumsum(axis=1)
    fit = arima_ets.arima(series[:, :30], 31)
    assert (fit.form == "ARIMA(0,1,0) with drift").mean() > 0.5
    assert 0.9 < (np.abs(fit.mean[:, 0] - series[:, 30]) < fit.margin[:, 0]).mean() < 0.98


def test_ets_follows_the_smoothing_recursion():
    series = 50 + np.random.default_rng(5).normal(0, 1, (60, 40)).cumsum(axis=1) / 2
    series += np.random.default_rng(6).normal(0, 1, series.shape)
    fit = arima_ets.ets(series, 41)
    plain = fit.form == "ETS(A,N,N)"
    assert plain.sum() > 30
    for values, mean in zip(series[plain][:10], fit.mean[plain, 0], strict=False):
        fits = []
        for alpha in arima_ets.SMOOTHING:
            levels = [0.0]
            for value in values:
                levels.append(levels[-1] + alpha * (value - levels[-1]))
            kept = (1 - alpha) ** np.arange(41)  # of the first level, which is fitted
            [start], [squares], *_ = np.linalg.lstsq(kept[:-1, None], values - levels[:-1])
            fits.append((squares, levels[-1] + start * kept[-1]))
        assert mean == pytest.approx(min(fits)[1])


def test_awkward_series_fall_back():
    short = [np.nan] * 8 + [10, 11, 12.1]
    found = forecast(np.array([[5] * 11, [0] * 11, short, [np.nan] * 11]), 2)
    assert [*found.fallback] == ["constant", "zero", "short", "zero"]
    damped = 12.1 * 1.1 ** np.cumsum([0.97, 0.97**2])
    assert found.bands[:, 0] == pytest.approx(np.array([[5, 5], [0, 0], damped, [0, 0]]))


@settings(max_examples=12, deadline=None)
@given(st.lists(st.sampled_from([0, 1e-6, 0.5, 1, 7, 1e5]), min_size=8, max_size=8))
def test_any_series_gets_finite_ordered_bands(values):
    value, lower, upper = forecast(np.array([values], float), 3).bands[0]
    assert np.isfinite(upper).all()
    assert (lower >= 0).all() and (lower <= value).all() and (value <= upper).all()


def test_a_periods_new_cells_are_shared_among_its_years():
    # At ten people a cell, the three years add 1, 2 and 3 cells.
    cells = history.filled_cells(
        np.array([[10, np.nan, np.nan, 16]]), np.array([[100, 110, 130, 160.0]])
    )
    assert cells.tolist() == [[10, 11, 13, 16]]
    assert largest_remainder(np.array([10]), np.array([[1, 1, 1.5]])).tolist() == [[3, 3, 4]]


def test_ratios_are_filled_in_logarithms():
    filled = history.filled_ratios(np.array([[1, np.nan, 4, np.nan], [0, np.nan, 0, np.nan]]))
    assert filled == pytest.approx(np.array([[1, 2, 4, 4], [0, 0, 0, 0]]))


def test_people_grow_by_equal_steps_and_decline_at_an_equal_rate():
    counts, years = pd.DataFrame({2000: [100, 100], 2010: [200, 50]}), np.array([2005, 2010, 2030])
    assert people.every_year(counts, years).tolist() == [[150, 200, 400], [75, 50, 12.5]]
    assert people.sources(counts, years) == ["interpolated", "census", "extrapolated"]
