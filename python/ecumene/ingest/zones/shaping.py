"""A census's rows added up, turned into groups, and freed of rounding."""

import json

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError, counted, listing
from ecumene.common.progress import say
from ecumene.geo.grid import Array
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.zones.counts import GROUP
from ecumene.ingest.zones.remedies import for_overlaps
from ecumene.ingest.zones.totals import is_total, rounding, total_label
from ecumene.study.zones import Census

KEY = ["zone_id", "year"]
COARSE = 0.01  # the share of a zone's people that rounding to more than one person may move
MOST_GROUPS = 500


def summed(rows: pd.DataFrame, table: Table, census: Census, by: list[str] = KEY) -> pd.DataFrame:
    """One row for each zone and year, numbered as the first of its parts."""
    if fix := for_overlaps(table, rows, census, by):
        raise InputError(f"in {table.name}, `sum` would count people twice; {fix}.")
    if blank := rows.population.isna().sum():
        say(f"Left {counted(blank, 'row')} of {table.name} without a count out of the sums")
    grouped = rows.assign(row=rows.index).groupby(by, sort=False)
    sums = grouped.sum(min_count=1).assign(row=grouped.row.min())
    return sums.reset_index().set_index("row")


def pivoted(rows: pd.DataFrame, table: Table, census: Census) -> pd.DataFrame:
    """A long table with a column for each group. Its rows of totals check the groups."""
    parts = pd.DataFrame({x: table.texts(x) for x in census.groups_from}, table.frame.index)
    parts = parts.loc[rows.index]
    totals = parts.map(is_total).to_numpy(bool)
    names = np.where(totals.all(axis=1), "", parts.agg("_".join, axis=1))
    rows = rows.assign(group=names)[totals.all(axis=1) | ~totals.any(axis=1)]
    found = [name for name in rows.group.unique() if name]
    if not 0 < len(found) <= MOST_GROUPS or (census.groups and {*found} != {*census.groups}):
        raise InputError(
            f"`groups_from` finds {len(found):,} groups in {table.name}: {listing(found)}. "
            f"Choose from 1 to {MOST_GROUPS} with `where`, and leave `groups` out."
        )
    if census.sum:
        rows = summed(rows, table, census, [*KEY, "group"])
    elif (repeated := rows.duplicated([*KEY, "group"], keep=False)).any():
        fix = for_overlaps(table, rows, census, [*KEY, "group"]) or "add `sum: true`"
        raise InputError(
            f"{table.name}: a zone's group is repeated in one year, in rows "
            f"{listing(rows.index[repeated])}; {fix}."
        )
    if not (rows.group == "").any():
        _refuse_total_as_group(rows, table, census)
    wide = rows.pivot(index=KEY, columns="group", values="population")
    total = wide.get("", pd.Series(np.nan, wide.index))
    # A group without a row is empty, if a total will show whether that is so.
    is_counted = total.notna() | (census.sum & wide[found].notna().any(axis=1))
    groups = wide[found].mask(wide[found].isna().mul(is_counted, axis=0), 0)
    first = rows.assign(row=rows.index).groupby(KEY).row.min()
    everybody = total.fillna(groups.sum(axis=1, min_count=1))
    wide = groups.add_prefix(GROUP).assign(population=everybody, row=first)
    return wide.reset_index().set_index("row")[[*KEY, "population", *(GROUP + x for x in found)]]


def _refuse_total_as_group(rows: pd.DataFrame, table: Table, census: Census) -> None:
    places, sets = table.frame.index.get_indexer(rows.index), rows.groupby(KEY).ngroup().to_numpy()
    for name in census.groups_from:
        labels = table.texts(name)[places]
        if (label := total_label(labels, rows.population.to_numpy(), sets)) is not None:
            others = json.dumps({name: sorted(set(labels) - {label})}, ensure_ascii=False)
            raise InputError(
                f"in {table.name}, the rows whose `{name}` is `{label}` hold the sum of the "
                f"others, so they are no group. Add `where: {others}`."
            )


def scaled_groups(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Groups scaled to their total, where they miss it by no more than rounding explains."""
    groups, total = rows.filter(like=GROUP), rows.population.to_numpy()
    sums = groups.to_numpy().sum(axis=1)
    counts = np.append(groups, total)
    # Each group and the total may be off by half a unit.
    halves = (groups.shape[1] + 1) / 2
    unit = rounding(counts) or next((x for x in (0.1, 0.01) if _are_multiples(counts, x)), 0)
    slack = np.minimum(halves * unit, np.maximum(halves * min(unit, 1), COARSE * total))
    gap = abs(sums - total)
    rounded = (gap > 1e-7 * total + 1e-9) & (gap <= slack + 1e-9) & (sums > 0)
    if not rounded.any():
        return rows
    most = counted(round(gap[rounded].max(), 2), "person", "people")
    say(
        f"The groups of {name} miss their total by up to {most} in "
        f"{counted(rounded.sum(), 'row')}, as rounding does, and are scaled to it"
    )
    factor = np.divide(total, sums, out=np.ones(len(total)), where=rounded)
    return rows.assign(**{column: groups[column].to_numpy() * factor for column in groups})


def _are_multiples(counts: Array, unit: float) -> bool:
    return not (abs(counts / unit - np.rint(counts / unit)) > 1e-6).any()
