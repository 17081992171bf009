"""The body of the model that rounds the default method's zones to whole people."""

import numpy as np

from ecumene.db.session import Rows, Session
from ecumene.workflows.population.whole_people import rounded_rows, whole_groups, whole_zones


def whole_people(session: Session, estimates: str) -> Rows:
    """`estimates` has a row for each zone and year, with its groups in an array."""
    for level, year, everybody, overlaps in session.rows(
        f"select distinct level, year, everybody, is_overlapping from {estimates}"
    ):
        rows = session.rows(
            f"select zone_id, people, groups from {estimates} "
            "where (level, year) = (%s, %s) order by zone_id",
            level,
            year,
        )
        ids, people, groups = (np.array(column) for column in zip(*rows, strict=True))
        whole = np.floor(people + 0.5) if overlaps else whole_zones(people, everybody)
        parts = (
            (rounded_rows if overlaps else whole_groups)(groups, whole) if groups.size else groups
        )
        for zone, total, by_group in zip(ids, whole, parts, strict=True):
            yield level, year, zone, int(total), by_group
