"""A file's CRS, and whether its coordinates can be in it."""

from contextlib import suppress

from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError, ProjError

from ecumene.common.problems import Code, InputError, Problem
from ecumene.geo.grid import Bounds, Grid, same_crs


def could_be_degrees(bounds: Bounds) -> bool:
    """A degree's leeway allows for the cells along a world raster's edge."""
    west, south, east, north = bounds
    return max(abs(west), abs(east)) <= 361 and max(abs(south), abs(north)) <= 91


def datum_note(name: str, crs: CRS, grid: Grid) -> str | None:
    """A note, if coordinates in `crs` reach the grid without the datum shift that they need."""
    middle = grid.to_world(grid.width / 2, grid.height / 2)
    # Spheres and the modern ellipsoids are used with WGS 84's coordinates, to a metre or two.
    old = [
        x
        for x in (crs, grid.crs)
        if x.ellipsoid
        and x.ellipsoid.inverse_flattening
        and abs(x.ellipsoid.semi_major_metre - 6_378_137) > 3
    ]
    if not old or same_crs(crs, grid.crs):
        return None
    moved = Transformer.from_crs(grid.crs, crs, always_xy=True)
    moved.transform(*middle)
    with suppress(ProjError):  # raised where there was only one operation to choose from
        moved = moved.get_last_used_operation()
    if "ballpark" not in moved.description.lower():
        return None
    return (
        f"No datum shift is known between {crs.name} and {grid.crs.name} here, so {name} is likely "
        "to lie 100 to 500 m from its true place. If you know the shift, give `crs` as a PROJ "
        "string with +towgs84."
    )


def file_crs(name: str, stored: object, stated: str | None, bounds: Bounds) -> CRS:
    """The study's `crs` if it gives one, else the file's own."""
    if not (stated or stored):
        fix = 'State it, like `crs: "EPSG:4326"`.'
        raise InputError(Problem(f"{name} has no CRS.", fix, Code.NO_CRS))
    try:
        crs = CRS.from_user_input(stated or stored).to_2d()
    except CRSError:
        raise InputError(f"the CRS of {name} is not a known one. State it with `crs`.") from None
    # A GeoPackage without a CRS has one of these names in its place.
    if not (crs.is_geographic or crs.is_projected) or crs.name.startswith("Undefined"):
        text = f"{name} has no CRS that places it on Earth."
        raise InputError(Problem(text, "State it with `crs`.", Code.NO_CRS))
    if crs.is_geographic and not could_be_degrees(bounds):
        raise InputError(
            f"{name} is labelled {crs.name}, in degrees, but its coordinates are not "
            "longitudes and latitudes. Set `crs` to the right one."
        )
    from_origin = bounds[0] == 0 and 0 in (bounds[1], bounds[3])  # as a small drawing in metres is
    if crs.is_projected and could_be_degrees(bounds) and not from_origin:
        raise InputError(
            f"{name} is labelled {crs.name}, in {crs.axis_info[0].unit_name}s, but its "
            'coordinates look like degrees. If they are, set `crs: "EPSG:4326"`.'
        )
    return crs
