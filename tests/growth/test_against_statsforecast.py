"""The same models, fitted by a library. Ours search a grid, so forecasts differ a little."""

import numpy as np
import pytest
from scipy import signal

from ecumene.workflows.growth.methods import arima_ets

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
SEEN, AHEAD = 30, 3


def generated(d):
    """Shocks of standard deviation 1, with some memory, added up `d` times."""
    series = signal.lfilter([1], [1, -0.4], np.random.default_rng(d).normal(0.3, 1, (6, SEEN)))
    for _ in range(d):
        series = series.cumsum(axis=1)
    return 100 + series


@pytest.mark.parametrize(
    ("order", "constant", "within"),
    [
        ((0, 0, 0), True, 1e-3),
        ((0, 1, 0), True, 1e-3),
        ((0, 2, 0), False, 1e-3),
        ((1, 0, 0), True, 0.15),
        ((1, 1, 0), True, 0.15),
        ((0, 1, 1), False, 0.15),
        ((2, 1, 0), False, 0.3),
    ],
)
def test_arima_forecasts_and_margins(order, constant, within):
    from statsforecast.models import ARIMA

    series, has_drift = generated(order[1]), constant and order[1] > 0
    ours = arima_ets._fitted(series, arima_ets._arima_form(SEEN + AHEAD, *order, constant))
    model = ARIMA(order, include_mean=constant, include_drift=has_drift)
    theirs = [model.forecast(values, AHEAD, level=[95]) for values in series]
    mean, upper = (np.array([x[key] for x in theirs]) for key in ("mean", "hi-95"))
    assert np.abs(ours.mean - mean).mean() < within
    # Ours are a little wider: they take Student's t, and count the error of the coefficients.
    assert 1 < np.median(ours.margin / (upper - mean)) < 1.2


@pytest.mark.parametrize(("at", "code", "damped"), [(0, "ANN", 0), (1, "AAN", 0), (2, "AAN", 1)])
def test_ets_fits_as_well_and_forecasts_alike(at, code, damped):
    from statsforecast.models import AutoETS

    series = generated(1) + np.random.default_rng(9).normal(0, 1, (6, SEEN))
    ours = arima_ets._fitted(series, arima_ets._ets_forms(SEEN + AHEAD)[at])
    theirs = [AutoETS(model=code, damped=bool(damped)).forecast(x, AHEAD)["mean"] for x in series]
    assert np.median(np.abs(ours.mean - theirs)) < 0.15
