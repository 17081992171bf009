"""The demo's age groups: tall buildings hold fewer children, and old ones more elders."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecumene.demo.country import FIRST_YEAR, Country

GROUPS = ["under_15", "from_15_to_64", "over_64"]


def write(country: Country, folder: Path) -> dict[str, Any]:
    """Add the groups to the census tables that are already there."""
    young = 0.32 / (1 + country.height / 30)
    old = np.where(country.year_built == FIRST_YEAR, 0.2, 0.08)
    zones = {}
    for level, numbers in ("districts", country.district), ("wards", country.ward):
        table = pd.read_csv(folder / f"{level}.csv", dtype={"code": str})
        for year, rows in table.groupby("year"):
            for group, share in ("under_15", young), ("over_64", old):
                people = np.floor(country.people(year) * share + 0.3)
                sums = np.bincount(numbers.ravel(), people.ravel())
                table.loc[rows.index, group] = sums[rows.code.astype(int)]
        table["from_15_to_64"] = table.people - table.under_15 - table.over_64
        table = table.astype(dict.fromkeys(GROUPS, int))
        table.to_csv(folder / f"{level}.csv", index=False)
        zones[level] = {"census": {"groups": list(GROUPS)}}
    return {"zones": zones}
