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

    A cell gets the year that disagrees with the fewest maps, so one map that the next takes back
    builds nothing. Ties go to the later year, or to never. But one that is built when first seen,
    and as well borne out from then, counts as always built.
    """
    start = min(maps)
    latest = np.full(maps[start].shape, np.nan, np.float32)
    first_built, reverted = np.zeros_like(latest), {}
    lead = np.zeros_like(latest)  # the maps that show it built since that year, less those open
    for year, cells in sorted(maps.items()):
        is_new = (cells == 1) & ((lead < 0) | (lead == 0) & (first_built != start))
        first_built[is_new] = np.where(np.isnan(latest[is_new]), start, year)
        lead = np.where(is_new, 1, lead + (cells == 1) - (cells == 0))
        reverted[year] = (latest == 1) & (cells == 0)
        latest = np.where(np.isnan(cells), latest, cells)
    return np.where(np.isnan(latest), latest, first_built * (lead > 0)), reverted


def from_years(years: Array, first: int, last: int) -> Array:
    """The same from a raster of years, in which 0 is never."""
    return np.where((years <= 0) | (years > last), OPEN, np.maximum(np.ceil(years), first))
