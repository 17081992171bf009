"""Which zones have too few reference points for any figure of them to be published."""

import pandas as pd

FEWEST_POINTS = 10


def withheld_zones(counts: pd.DataFrame) -> list[str]:
    """From rows of grid_id, zone_id and points, in which a null zone is the land outside them.

    A zone is withheld on every grid if it has too few points on any. The whole less the published
    zones gives the rest, so further zones go, the smallest first, until that rest is large enough.
    """
    if counts.empty:
        return []
    totals = counts.groupby("grid_id").points.sum()
    zones = counts.pivot_table("points", "zone_id", "grid_id", "sum").reindex(columns=totals.index)
    shown = zones[~(zones.round(3) < FEWEST_POINTS).any(axis=1)]
    shown = shown.loc[shown.min(axis=1).sort_values(kind="stable").index]
    while len(shown) and (totals - shown.sum()).round(3).between(0, FEWEST_POINTS, "neither").any():
        shown = shown.iloc[1:]
    return sorted(zones.index.difference(shown.index))
