"""People in years without a census. Arrays have a row for each zone."""

import numpy as np

from ecumene.geo.grid import Array

FASTEST_TREND = 0.1  # a year. Compounding a hamlet's boom for a decade would make it a city.


def compounded(people: Array, rate: Array | float, years: float) -> Array:
    with np.errstate(over="ignore"):
        return people * np.power(1 + rate, float(years))


def on_trend(first: Array, second: Array, span: int, years: int) -> Array:
    """The people `years` after the first of two censuses that lie `span` years apart.

    A zone keeps its yearly rate. Where there is none, as a count is 0, it changes by the same
    number of people each year. Past the second census a rate is at most `FASTEST_TREND`, though a
    zone never adds fewer people a year than it did.
    """
    has_rate = (first > 0) & (second > 0)
    rate = np.divide(second, first, out=np.ones(len(first)), where=has_rate) ** (1 / span) - 1
    straight = np.maximum(first + (second - first) * years / span, 0)
    if years < span:
        return np.where(has_rate, compounded(first, rate, years), straight)
    return np.maximum(compounded(second, np.minimum(rate, FASTEST_TREND), years - span), straight)


def shared(totals: Array, mix: Array) -> Array:
    """Each total, shared among the columns of its row of `mix`."""
    sums = mix.sum(axis=1, keepdims=True)
    return totals[:, None] * np.divide(mix, sums, out=np.zeros(mix.shape), where=sums > 0)
