"""Census ids against zone ids. Ids are text: near matches are shown, never assumed."""

import re
import unicodedata
from collections.abc import Callable, Iterator

import pandas as pd

from ecumene.common.problems import likely_meant, listing
from ecumene.geo.grid import Array

SHOWN = 10
SPELLING_CHECKS = 2000  # more candidates than this would make a refusal slow


def matched(ids: pd.Series, zone_ids: Array) -> pd.Series:
    """The ids, with a `1001.0` that has no zone taken for the zone `1001`, and the reverse."""
    strays = set(ids) - set(zone_ids)
    free = {_whole(zone): zone for zone in set(zone_ids) - set(ids)}
    renamed = {stray: free[_whole(stray)] for stray in strays if _whole(stray) in free}
    return ids.map(lambda name: renamed.get(name, name)) if renamed else ids


def unmatched(rows: pd.DataFrame, zone_ids: Array, fix: Callable[[], str]) -> Iterator[str]:
    """The ids without a polygon, and the polygons without a count."""
    zones, strays = pd.Index(zone_ids), rows[~rows.zone_id.isin(zone_ids)]
    uncounted = zones[~zones.isin(rows.zone_id)]
    if len(strays):
        latest = strays.sort_values("year", kind="stable").drop_duplicates("zone_id", keep="last")
        candidates = {loose(zone): zone for zone in uncounted}
        entries = [
            _stray(name, people, row, candidates)
            for row, name, people in latest[["zone_id", "population"]].head(SHOWN).itertuples()
        ]
        yield (
            f"these ids have no polygon, and hold {latest.population.sum():,.0f} people: "
            f"{listing(entries + [''] * (len(latest) - len(entries)), SHOWN)}. {fix()}"
        )
    if len(uncounted):
        yield f"these zones have no count: {listing(uncounted)}. Give each a row, with 0 if empty."
    if rows.year.isin(range(1, 10_000)).all():
        counted = zones.difference(uncounted)
        for year, present in rows[rows.zone_id.isin(zones)].groupby("year").zone_id:
            if len(missing := counted.difference(present)):
                yield f"these zones have no count for {year:.0f}: {listing(missing)}"


def _stray(name: str, people: float, row: int, candidates: dict[str, str]) -> str:
    near = candidates.get(loose(name))
    if near is None and not name.isdigit() and len(candidates) < SPELLING_CHECKS:
        near = candidates.get(likely_meant(loose(name), candidates) or "")
    hint = "" if near is None else f"; did you mean `{near}`?"
    if near and near.lstrip("0") == name.lstrip("0"):
        hint += " Leading zeros were lost"
    count = "" if pd.isna(people) else f", {people:,.0f} people"
    return f"`{name}` (row {row}{count}{hint})"


def _whole(name: str) -> str:
    return re.sub(r"^(\d+)\.0+$", r"\1", name)


def loose(name: str) -> str:
    """An id without its letter case, accents, punctuation and leading zeros."""
    letters = unicodedata.normalize("NFKD", _whole(name).casefold())
    return "".join(filter(str.isalnum, letters)).lstrip("0")
