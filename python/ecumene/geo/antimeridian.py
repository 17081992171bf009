"""Shapes at the 180th meridian, where longitudes start again."""

import numpy as np
import shapely
from shapely.affinity import translate

from ecumene.geo.grid import Array

LEAP = 0.75  # an edge longer than this share of a turn goes the short way, over the seam


def cut_at_antimeridian(shapes: Array, west: float = -180, turn: float = 360) -> Array:
    """Shapes within one turn of the world from `west`, cut in two where they cross its seam."""
    left, _, right, _ = shapely.bounds(shapes).T
    slack = turn * 1e-9
    with np.errstate(invalid="ignore"):
        wide, finite = right - left > LEAP * turn, np.isfinite(right - left)
    beyond = (left < west - slack) | (right > west + turn + slack)
    if not (finite & (wide | beyond)).any():
        return shapes
    shapes = shapes.copy()
    for shift, whole in (turn, right <= west), (-turn, left >= west + turn):
        moved = finite & beyond & whole
        shapes[moved] = shapely.transform(shapes[moved], lambda xy, by=(shift, 0): xy + by)
        beyond &= ~moved
    for at in np.flatnonzero(finite & (wide | beyond)):
        parts = shapely.get_parts(shapes[at])
        leaping = [_leaps(part, turn) for part in parts]
        if beyond[at] or any(leaping):
            parts[leaping] = shapely.transform(
                parts[leaping], lambda xy: xy + np.outer(xy[:, 0] < west + turn / 2, (turn, 0))
            )
            shapes[at] = _folded(parts, west, turn)
    return shapes


def _leaps(part: shapely.Geometry, turn: float) -> bool:
    outline = part.exterior if part.geom_type == "Polygon" else part
    longest = abs(np.diff(shapely.get_coordinates(outline)[:, 0])).max(initial=0)
    # An edge of a whole turn belongs to a shape that does go round the world.
    return bool(LEAP * turn < longest < turn * (1 - 1e-9))


def _folded(parts: Array, west: float, turn: float) -> shapely.Geometry:
    whole = shapely.union_all(shapely.make_valid(parts, method="structure", keep_collapsed=False))
    if whole.is_empty:
        return whole
    _, south, _, north = whole.bounds
    world = shapely.box(west, south - 1, west + turn, north + 1)
    pieces = shapely.get_parts([translate(whole, shift) & world for shift in (-turn, 0, turn)])
    return shapely.union_all(
        pieces[shapely.get_dimensions(pieces) == shapely.get_dimensions(whole)]
    )
