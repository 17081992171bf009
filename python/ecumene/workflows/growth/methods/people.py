"""Zone populations for every year, from a table of zones by the years that were counted."""

import numpy as np
import pandas as pd

from ecumene.geo.grid import Array

TREND_YEARS = 10


def every_year(counts: pd.DataFrame, years: Array) -> Array:
    """People as [zone, year]: straight lines between counts, and their trend beyond them."""
    known, people = counts.columns.to_numpy(int), counts.to_numpy(float)
    filled = between(known, people, years)
    if len(known) > 1:
        before, after = years < known[0], years > known[-1]
        filled[:, before] = _extended(-known[::-1], people[:, ::-1], -years[before])
        filled[:, after] = _extended(known, people, years[after])
    return filled


def sources(counts: pd.DataFrame, years: Array, counted: str = "census") -> list[str]:
    """Where each year's people come from."""
    within = (years > counts.columns[0]) & (years < counts.columns[-1])
    estimated = np.where(within, "interpolated", "extrapolated")
    return np.where(np.isin(years, counts.columns), counted, estimated).tolist()


def between(known: Array, values: Array, years: Array) -> Array:
    """Each row of `values` on straight lines between the `known` years, and level beyond them."""
    place = np.interp(years, known, np.arange(len(known)))
    low, high = values[:, np.floor(place).astype(int)], values[:, np.ceil(place).astype(int)]
    return low + (high - low) * (place % 1)


def _extended(known: Array, people: Array, years: Array) -> Array:
    """Growth goes on by equal steps and decline at an equal rate, so neither runs away."""
    base = min(np.searchsorted(known, known[-1] - TREND_YEARS), len(known) - 2)
    then, now = people[:, [base]], people[:, [-1]]
    spans = (years - known[-1]) / (known[-1] - known[base])
    kept = np.divide(now, then, out=np.ones_like(now), where=now < then)
    return np.where(now < then, now * kept**spans, now + (now - then) * spans)
