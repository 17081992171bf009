"""The mean of each source zone's known land, which stands in for its unknown land."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ecumene.db.session import Session
from ecumene.geo.grid import Array, Tile


def zone_means(
    session: Session, level: str, cells_of: Callable[[Tile], tuple[Array, Array]]
) -> dict[str, float]:
    """`cells_of` gives a tile's amounts and its known land. A zone without any has a mean of 0."""
    amounts, lands = Counter[str](), Counter[str]()
    for tile in session.zone_tiles(level):
        ids, zone = session.zone_cells(level, tile)
        for totals, cells in zip((amounts, lands), cells_of(tile), strict=True):
            sums = np.bincount(zone.ravel() + 1, cells.ravel(), len(ids) + 1)[1:]
            totals.update(dict(zip(ids, sums, strict=True)))
    return {zone: amounts[zone] / land if land > 0 else 0.0 for zone, land in lands.items()}
