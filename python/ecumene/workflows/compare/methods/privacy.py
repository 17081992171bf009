"""The ten-point rule, for a reference of households.

A figure is published only if it rests on no points or on at least ten, and if the same holds for
what it leaves of any other figure. In every frame here, a null zone is the land outside all zones.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ecumene.geo.grid import Array

FEWEST_POINTS = 10


class RiskFigures(NamedTuple):
    """What may be published of the reference's risk in a zone, or everywhere, beside its total."""

    zone_id: str | None
    shows_unknown: bool  # how many live where the layer has no data
    shows_mean: bool
    thresholds: list[float]
    edges: list[float] | None  # of the bins of its distribution, if it has one


def are_too_few(points: Array) -> Array:
    points = np.abs(np.round(points, 3))
    return (points > 0) & (points < FEWEST_POINTS)


def shown_zones(parts: pd.DataFrame, among: Iterable[str]) -> list[str]:
    """Those of some zones whose figures may be published.

    Args:
        parts: Points, with a row for each zone and a column for each figure.
        among: The zones to choose from.

    Returns:
        The zones. The whole less these gives the rest, so the smallest go until that is safe too.
    """
    shown = parts.loc[[*among]]
    shown = shown[~are_too_few(shown.to_numpy()).any(axis=1) & (shown.sum(axis=1) > 0)]
    shown = shown.loc[shown.sum(axis=1).sort_values(kind="stable").index]
    while (exposed := are_too_few((parts.sum() - shown.sum()).to_numpy())).any():
        if not len(hiding := shown.index[(shown.loc[:, exposed] > 0).any(axis=1)]):
            break
        shown = shown.drop(hiding[0])
    return [*shown.index]


def shown_on_grids(counts: pd.DataFrame) -> dict[str, list[str]]:
    """The zones that may have figures on each grid.

    Args:
        counts: Rows of grid_id, zone_id, points and people. A grid yields to those before it,
            wherever a zone's figures on the two would differ by only a few points.
    """
    sums = counts.groupby(["zone_id", "grid_id"], dropna=False)[["points", "people"]].sum()
    points, people = (sums[x].unstack(fill_value=0) for x in ("points", "people"))
    shown: dict[str, list[str]] = {}
    for grid in counts.grid_id.unique():
        is_safe = points.index.notna()
        for other, zones in shown.items():
            moved = (points[grid] - points[other]).to_numpy()
            swapped = (moved.round(3) == 0) & ~np.isclose(people[grid], people[other], rtol=1e-6)
            is_safe &= ~(points.index.isin(zones) & (are_too_few(moved) | swapped))
        shown[grid] = shown_zones(points[[grid]], points.index[is_safe])
    return shown


def risk_figures(
    bins: pd.DataFrame, thresholds: list[float], zones: list[str]
) -> Iterator[RiskFigures]:
    """What may be published everywhere, and then in each of some zones.

    Args:
        bins: Rows of zone_id, risk_from, risk_to, lowest and points. All the points of a row lie on
            one side of every threshold, and its `lowest` risk is NaN where there is no data.
        thresholds: The risks above which people are counted.
        zones: Those whose totals are published.
    """

    def points(chosen: pd.Series) -> pd.Series:
        return (bins.points * chosen).groupby(bins.zone_id, dropna=False).sum()

    # Each cut has the points above it. The cuts are nested, so they differ by their counts.
    cuts = [points(bins.points > 0), points(bins.points < 0)]

    def admit(above: pd.Series) -> bool:
        is_safe = not are_too_few(np.array([x.sum() - above.sum() for x in cuts])).any()
        cuts.extend([above] * is_safe)
        return is_safe

    def between() -> pd.DataFrame:
        return (
            pd.concat(sorted(cuts, key=pd.Series.sum), axis=1, ignore_index=True)
            .diff(axis=1)
            .iloc[:, 1:]
        )

    is_known = bins.lowest.notna()
    shown = [x for x in thresholds if admit(points(bins.lowest > np.float32(x)))]
    with_thresholds = shown_zones(between(), zones)
    shows_unknown = admit(points(is_known))
    with_unknown = shown_zones(between(), with_thresholds)
    # If nearly all share one risk, a mean gives the others away.
    usual = bins.points.groupby(bins.risk_to).sum().nlargest(1).index
    unusual = points(is_known & ~bins.risk_to.isin(usual))
    shows_mean = not are_too_few(np.array(unusual.sum()))
    with_mean = shown_zones(unusual.to_frame(), with_unknown) if shows_mean else []
    with_mean += [x for x in with_unknown if shows_mean and not unusual[x]]

    every_edge = np.union1d(bins.risk_from[is_known], bins.risk_to[is_known])
    edges = [x for x in every_edge if x == every_edge[0] or admit(points(bins.risk_from >= x))]
    with_edges = shown_zones(between(), with_unknown)
    yield RiskFigures(None, shows_unknown, shows_mean, shown, edges)
    for zone in zones:
        yield RiskFigures(
            zone,
            shows_unknown and zone in with_unknown,
            zone in with_mean,
            shown if zone in with_thresholds else [],
            edges if zone in with_edges else None,
        )


def pooled(amounts: Array, points: Array, stretches: Array) -> Array:
    """A histogram, as [bin, ...], with the amounts of a bin of few points moved to a neighbour.

    Neighbouring bins are joined until they hold ten points, and the fullest gets their amounts.
    They leave their stretch between two thresholds only if all of that has too few.
    """
    moved = amounts.copy()
    for joined in _tens(np.bincount(stretches, points)):
        for group in _tens(points * np.isin(stretches, joined)):
            moved[group] = 0
            moved[group[points[group].argmax()]] = amounts[group].sum(axis=0)
    return moved


def _tens(points: Array) -> list[list[int]]:
    """The places that hold points, in runs that each hold ten or more."""
    groups, held = [list[int]()], 0.0
    for at in np.flatnonzero(points).tolist():
        groups[-1].append(at)
        if (held := held + points[at]) >= FEWEST_POINTS:
            groups, held = [*groups, []], 0
    groups[-2:] = [[at for group in groups[-2:] for at in group]]
    return [*filter(None, groups)]
