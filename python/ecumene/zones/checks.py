"""Faults of zones that show only on a grid."""

from collections.abc import Mapping

import numpy as np
import shapely

from ecumene.errors import InputError, listing
from ecumene.grid import Array, Grid

SLIVER = 0.05  # an overlap up to this share of the smaller zone is taken for a drawing error
SMALL = 4  # cells; overlaps between zones below this size need not show in the cells' totals


def check_on_grid(ids: Array, shapes: Array, grid: Grid) -> None:
    """Refuse zones that reach so far off the grid that they would lose a cell."""
    west, top, east, bottom = shapely.bounds(shapes).T
    within = (west > -0.5) & (top > -0.5) & (east < grid.width + 0.5) & (bottom < grid.height + 0.5)
    if not within.all():
        raise InputError(
            f"these zones lie partly or wholly outside the grid: {listing(ids[~within])}. "
            "Use a raster that covers them for `grid.like`, or give the grid a `crs` and `cell`."
        )


def check_overlaps(ids: Array, shapes: Array, shared_cells: Mapping[str, float]) -> None:
    """Refuse overlaps beyond slivers. Only zones that the index gives cause to are compared."""
    areas = shapely.area(shapes)
    shared = np.array([shared_cells.get(zone, 0) for zone in ids])
    suspects = np.flatnonzero((shared > SLIVER / 10 * areas) | (areas < SMALL))
    which, other = shapely.STRtree(shapes).query(shapes[suspects])
    pairs = np.unique(np.sort([suspects[which], other], axis=0), axis=1)
    one, other = pairs[:, pairs[0] != pairs[1]]
    common = shapely.area(shapely.intersection(shapes[one], shapes[other]))
    share = common / np.minimum(areas[one], areas[other])
    if (large := share > SLIVER).any():
        found = zip(ids[one[large]], ids[other[large]], share[large], strict=True)
        raise InputError(
            "zones of one level may not overlap, and these do: "
            + listing(f"{a} and {b} ({part:.0%} of the smaller)" for a, b, part in found)
        )
