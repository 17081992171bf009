"""The groups' counts, as records for SQL."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ecumene.zones.census import GROUP


def group_counts(censuses: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    """A record for each zone and year of the levels that have groups."""
    for level, census in censuses.items():
        groups = census.filter(like=GROUP)
        if names := [name.removeprefix(GROUP) for name in groups]:
            rows = zip(census.zone_id, census.year, groups.to_numpy().tolist(), strict=True)
            for zone, year, counts in rows:
                by_name = dict(zip(names, counts, strict=True))
                yield {"level": level, "zone_id": zone, "year": year, "counts": by_name}
