"""A file's CRS, and whether its coordinates can be in it."""

from pathlib import Path

from pyproj import CRS

from ecumene.errors import InputError
from ecumene.grid import Bounds


def file_crs(path: Path, stored: object, stated: str | None, bounds: Bounds) -> CRS:
    """The study's `crs` if it gives one, else the file's own."""
    if not (stated or stored):
        raise InputError(f'{path.name} has no CRS. State it, like `crs: "EPSG:4326"`.')
    crs = CRS.from_user_input(stated or stored).to_2d()
    if not (crs.is_geographic or crs.is_projected):
        raise InputError(f"{path.name} has no CRS that places it on Earth. State it with `crs`.")
    west, south, east, north = bounds
    if crs.is_geographic and (max(abs(west), abs(east)) > 361 or max(-south, north) > 91):
        raise InputError(
            f"{path.name} is labelled {crs.name}, in degrees, but its coordinates are not "
            "longitudes and latitudes. Set `crs` to the right one."
        )
    return crs
