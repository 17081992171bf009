"""Built-up maps as one array of first-built years, which holds nothing dated after training.

A cell holds the first training year in which it is built, OPEN, BARRED or NaN for nodata.
"""

from collections.abc import Mapping

import numpy as np

from ecumene.geo.grid import Array

OPEN, BARRED = 0, -1


def built_by(first_built: Array, year: int) -> Array:
    return (first_built > 0) & (first_built <= year)


def open_in(first_built: Array, year: int) -> Array:
    """The cells that may still be built on after `year`."""
    return (first_built == OPEN) | (first_built > year)


def from_maps(maps: Mapping[int, Array]) -> tuple[Array, dict[int, Array]]:
    """First-built years from maps of 1, 0 and NaN, and the cells that revert in each year.

    A cell that reverts stays built. One that is built when first seen counts as always built.
    """
    start = min(maps)
    first_built = np.full(maps[start].shape, np.nan, np.float32)
    latest, reverted = first_built.copy(), {}
    for year, cells in sorted(maps.items()):
        first_built[(cells == 1) & (first_built == OPEN)] = year
        first_built = np.where(np.isnan(first_built), cells * start, first_built)
        reverted[year] = (latest == 1) & (cells == 0)
        latest = np.where(np.isnan(cells), latest, cells)
    return first_built, reverted


def from_years(years: Array, first: int, last: int) -> Array:
    """The same from a raster of years, in which 0 is never."""
    return np.where((years <= 0) | (years > last), OPEN, np.maximum(np.ceil(years), first))
