"""Rows of a census that may not be added to the others: totals, and counts of another date.

A set is the rows that would be added up, such as those of one zone in one year.
"""

import re

import numpy as np
import pandas as pd

from ecumene.geo.grid import Array

TOTALS = {
    *("total", "totale", "totaal", "totals", "all", "all ages", "both", "both sexes", "persons"),
    *("all persons", "all people", "all usual residents", "total: all usual residents"),
    *("t", "_t", "ensemble", "insgesamt", "gesamt", "summe", "ambos sexos", "総数"),
}
LIKE_A_TOTAL = (
    r"(?i)^$|\b(total[es]?|totaal|sum|summe|alle?|both|amb[oa]s|tod[oa]s|ensemble|tous)\b|gesamt"
)
YEAR = r"((?:1[6-9]|2[01])\d\d)"
DATE = rf"(?:\d\d?[./-]){{0,2}}{YEAR}(?:(?:[./-]|[- ]?[QMS])\d\d?){{0,2}}(?:[ T][\d:.+]+Z?)?"
UNITS = (1000, 100, 10, 5, 1)  # to which offices round
MOST_LABELS, MOST_YEARS = 200, 60  # more years than that are years of birth
MOST_LEVELS = 4  # of rows that each add up to the total
MOSTLY = 0.8  # of the sets, since suppressed counts spoil some


def is_total(text: str) -> bool:
    return text.casefold() in TOTALS


def rounding(counts: Array) -> int:
    """The unit to which all counts may have been rounded, or 0 if some are not whole."""
    return next((unit for unit in UNITS if not (counts % unit > 0).any()), 0)


def named_total(labels: Array, people: Array, sets: Array, is_listed: bool = False) -> str | None:
    """A word for a total among the labels, unless the counts show it to be a name like any other.

    Its rows must equal the rest or, unless the study lists it, be the largest nearly everywhere.
    """
    if (label := min(filter(is_total, set(labels)), default=None)) is None:
        return None
    counts, is_own = pd.Series(people), labels == label
    others = counts[~is_own].groupby(sets[~is_own]).agg(["sum", "max"])
    own = counts[is_own].groupby(sets[is_own]).agg(["sum", "max"]).reindex(others.index)
    is_equal = (abs(own - others)["sum"] <= own["sum"] / 100)[own["sum"].notna()]
    is_largest = not is_listed and (own >= others)["max"].mean() >= MOSTLY
    return label if is_largest or is_equal.mean() >= MOSTLY else None


def total_label(labels: Array, people: Array, sets: Array) -> str | None:
    """The label whose rows hold as many people as the other rows, in nearly every set."""
    rows = pd.DataFrame({"label": labels, "people": people, "set": sets}).dropna()
    rows = rows[rows.duplicated("set", keep=False) & np.isfinite(rows.people)]
    relative = rows.people / rows.groupby("set").people.transform("max")
    if not 1 < len(means := relative.groupby(rows.label).mean().dropna()) <= MOST_LABELS:
        return None
    is_own = rows.label == (label := str(means.idxmax()))
    if 2 * is_own.sum() >= len(rows) or (means == means.max()).sum() > 1:
        return None
    own = rows.people.where(is_own, 0).groupby(rows.set).sum()
    others = rows.people.where(~is_own, 0).groupby(rows.set).agg(["sum", "max", "size"])
    slack = np.minimum(rounding(rows.people.to_numpy()) * others["size"] / 2, own / 100)
    times = (others["sum"] / own).round().clip(1, MOST_LEVELS)
    fits = (abs(others["sum"] - times * own) <= slack + 1e-6 * own)[own + others["sum"] > 0]
    # Modelled groups keep the same shares everywhere, and one of those may well be a half.
    shares = (others["max"] / own)[fits.index[fits]]
    is_telling = re.search(LIKE_A_TOTAL, label) or shares.max() - shares.min() > 0.02
    return label if fits.mean() >= MOSTLY and is_telling else None


def are_dates(texts: Array) -> bool:
    """Whether all that is written is years, or dates such as 31.12.2020."""
    written = set(texts) - {""}
    is_too_long = len(written) > MOST_YEARS and all(map(str.isdigit, written))
    return bool(written) and not is_too_long and all(re.fullmatch(DATE, x) for x in written)


def year_in(date: str) -> int:
    return int(found[1]) if (found := re.fullmatch(DATE, date)) else 0


def is_crossed(labels: Array, sets: Array) -> bool:
    """Whether several sets each hold all the labels, as they would not hold the ids of parts."""
    held = pd.Series(labels).groupby(sets).nunique()
    return len(held) > 1 and held.max() > 1 and (held == len(set(labels))).mean() >= MOSTLY
