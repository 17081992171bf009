"""Faults of zones that show only on a grid."""

from collections.abc import Mapping

import numpy as np
import shapely

from ecumene.common.problems import InputError, listing
from ecumene.geo.grid import Array, Grid
from ecumene.geo.tolerance import DUST

# An overlap is taken for a drawing error up to a share of the smaller zone.
SLIVER = 0.05  # if it is thin
SPECK = 0.01  # if it is not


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
    suspects = np.flatnonzero((shared > SPECK / 2 * areas) | _thin(shapes))
    which, other = shapely.STRtree(shapes).query(shapes[suspects])
    pairs = np.unique(np.sort([suspects[which], other], axis=0), axis=1)
    one, other = pairs[:, pairs[0] != pairs[1]]
    common = shapely.intersection(shapes[one], shapes[other])
    share = shapely.area(common) / np.minimum(areas[one], areas[other]).clip(DUST)
    if (large := share > np.where(_thin(common), SLIVER, SPECK)).any():
        found = zip(ids[one[large]], ids[other[large]], share[large], strict=True)
        raise InputError(
            "zones of one level may not overlap, and these do: "
            + listing(f"{a} and {b} ({part:.0%} of the smaller)" for a, b, part in found)
            + ". Redraw them, or give the parts of one zone the same id."
        )


def _thin(shapes: Array) -> Array:
    """Narrower than about a cell. Such shapes can overlap with no cell being covered twice."""
    return shapely.area(shapes) < shapely.length(shapes) / 2
