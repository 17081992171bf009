import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecumene.geo.rounding import largest_remainder
from ecumene.workflows.growth.methods import arima_ets, demand, history, people
from ecumene.workflows.growth.methods.series import MODELS, forecast, mdape

YEARS = np.arange(11.0)


def test_a_line_and_an_exponential_are_continued_by_the_model_that_fits():
    found = forecast(np.array([100 + 7 * YEARS, 50 * 1.1**YEARS]), 2)
    assert found.chosen[0] in ("arima", "ets") and found.chosen[1] == "log_linear"
    expected = [[177, 184], [50 * 1.1**11, 50 * 1.1**12]]
    assert found.bands[:, 0] == pytest.approx(np.array(expected))


def test_the_choice_is_the_lowest_error_and_trials_see_no_later_year():
    series = 100 + np.random.default_rng(0).normal(1, 2, (50, 11)).cumsum(axis=1)
    found = forecast(series, 1)
    assert [*found.chosen] == [MODELS[n] for n in found.errors.argmin(axis=1)]
    assert set(found.chosen) == set(MODELS)
    shocked = series.copy()
    shocked[:, -1] *= 1.01
    again = forecast(shocked, 1)
    same = again.chosen == found.chosen
    assert same.sum() > 25
    np.testing.assert_array_equal(again.trials[same], found.trials[same])


def test_mdape_is_the_mean_over_windows_of_median_errors():
    trials = np.full((1, 5, 5), np.nan)
    trials[0, 2, 2:] = 101, 102, 150  # 1%, 2% and 50%
    trials[0, 4, 4] = 96
    assert mdape(trials, np.full((1, 9), 100)) == pytest.approx([(2 + 4) / 2])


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
    short = [np.nan] * 8 + [10, 12, 14]
    found = forecast(np.array([[5] * 11, [0] * 11, short, [np.nan] * 11]), 2)
    assert [*found.chosen] == ["constant", "zero", "short", "zero"]
    assert found.bands[:, 0] == pytest.approx(np.array([[5, 5], [0, 0], [16, 18], [0, 0]]))


def test_a_zone_with_everyone_on_built_land_is_saturated():
    ratio = history.ratio_of(np.ones((1, 11)))
    found = demand.forecast_series(1000 + YEARS[None], ratio, np.full((1, 11), 10.0), 1)["ratio"]
    assert found.chosen[0] == "saturated"
    assert history.share_of(found.bands[0, 0, 0]) == 1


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
