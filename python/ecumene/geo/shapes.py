"""Features moved into a grid's cell coordinates, from any CRS and from files of the whole world."""

from functools import lru_cache

import numpy as np
import shapely
from pyproj import CRS, Geod

from ecumene.common.problems import InputError
from ecumene.geo import scan
from ecumene.geo.grid import Array, Grid, same_crs, transformer

NOWHERE = shapely.Point(-1, -1)  # off every grid


def repaired(shapes: Array) -> tuple[Array, Array]:
    """Valid shapes of one dimension each, with every lobe kept; and which needed repair."""
    broken = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    shapes = shapes.copy()
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=True)
    for at in np.flatnonzero(
        shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    ):
        parts = shapely.get_parts(shapes[at])
        dimensions = shapely.get_dimensions(parts)
        shapes[at] = shapely.union_all(parts[dimensions == dimensions.max(initial=0)])
    return shapes, broken


def shapes_on(
    grid: Grid, shapes: Array, crs: CRS, buffer: float | None = None, by_area: bool = False
) -> Array:
    """Valid shapes in a grid's cell coordinates, first widened by `buffer` metres.

    Those far from the grid, where its CRS may mean nothing, become a point beside it. With
    `by_area`, so do the far parts of the others, and polygons that have collapsed to no area.
    """
    shapes, placed = np.asarray(shapes), np.full(len(shapes), NOWHERE)
    is_own = same_crs(crs, grid.crs) and not crs.is_geographic
    around = None if is_own else surroundings(grid, crs, buffer or 0)
    near = ~shapely.is_missing(shapes)
    if around is not None:
        near &= shapely.intersects(around, shapely.envelope(shapes))
    shapes = shapes[near]
    were_polygons = shapely.get_dimensions(shapes) == 2
    if by_area and around is not None:
        far = ~shapely.contains(around, shapely.envelope(shapes))
        clipped = shapely.intersection(repaired(shapes[far])[0], around)
        shapes[far] = shapely.segmentize(clipped, around.length / 400)
    if buffer:
        local = _centred_on(grid, "aeqd")
        moved = scan.moved(shapes, transformer(crs, local).transform)
        shapes, crs = shapely.buffer(repaired(moved)[0], buffer), local
    shapes = scan.in_cells(shapes, crs, grid)
    bounds = shapely.bounds(shapes)
    if around is not None and np.isinf(bounds).any():
        raise InputError(f"a feature reaches where {grid.crs.name} is not defined; clip the file")
    shapes[~np.isfinite(bounds).all(axis=1)] = NOWHERE
    shapes = repaired(shapes)[0]
    if by_area:
        shapes[were_polygons & (shapely.get_dimensions(shapes) < 2)] = NOWHERE
    placed[near] = shapes
    placed[shapely.is_empty(placed)] = NOWHERE
    return placed


def true_areas(shapes: Array, crs: CRS, grid: Grid) -> Array:
    """Each shape's area on the ellipsoid in m², or NaN where it has no shape."""
    moved = scan.moved(shapes, transformer(crs, _centred_on(grid, "laea")).transform)
    moved[~np.isfinite(shapely.bounds(moved)).all(axis=1)] = None
    return shapely.area(repaired(moved)[0])


def true_lengths(shapes: Array, crs: CRS) -> Array:
    """Each line's length on the ellipsoid in metres, or NaN where it has no shape."""
    parts, owner = shapely.get_parts(scan.of_dimension(shapes, 1), return_index=True)
    xy, part = shapely.get_coordinates(parts, return_index=True)
    lon, lat = transformer(crs, CRS(4326)).transform(*xy.T)
    steps = Geod(ellps="WGS84").inv(lon[:-1], lat[:-1], lon[1:], lat[1:])[2]
    lengths = np.bincount(owner[part[1:]], np.where(np.diff(part), 0, steps), len(shapes))
    return np.where(shapely.is_missing(shapes), np.nan, lengths)


@lru_cache(8)
def _centred_on(grid: Grid, projection: str) -> CRS:
    middle = grid.to_world(grid.width / 2, grid.height / 2)
    lon, lat = transformer(grid.crs, CRS(4326)).transform(*middle)
    return CRS(proj=projection, lon_0=lon, lat_0=lat, datum="WGS84")


def surroundings(grid: Grid, crs: CRS, buffer: float = 0) -> shapely.Geometry | None:
    """A generous box around the grid in `crs`, on each turn of the world; None if there is none."""
    margin = 2 + max(grid.width, grid.height) / 10 + 2 * buffer / min(grid.cell_metres(grid.extent))
    lattice = np.meshgrid(
        *(np.linspace(-margin, n + margin, 33) for n in (grid.width, grid.height))
    )
    x, y = transformer(grid.crs, crs).transform(*grid.to_world(*lattice))
    if not np.isfinite(x + y).all():
        return None
    turns = np.array([0])
    if crs.is_geographic:
        x, turns = x - 360 * np.rint((x - x[16, 16]) / 360), np.array([-360, 0, 360])
        if np.ptp(x) > 180:
            return None
    around = shapely.multipolygons(shapely.box(x.min() + turns, y.min(), x.max() + turns, y.max()))
    shapely.prepare(around)
    return around
