"""Points that stand for the cells of another grid: finding them, and drawing their squares."""

import numpy as np
from pyproj import CRS

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array, Grid
from ecumene.geo.outlines import Outlines

NEARBY = 2000  # points that are enough to show a lattice
FEWEST = 9
LARGE = 100  # points, below which a covariate's lattice may well be that of planned sites
COARSER = 1.05  # cells of the study's grid between neighbours


def squares(x: Array, y: Array, side: float, anchor: str) -> Outlines:
    west = x - side * (0 if "west" in anchor else 1 if "east" in anchor else 0.5)
    south = y - side * (0 if "south" in anchor else 1 if "north" in anchor else 0.5)
    return Outlines(
        np.add.outer(west, side * np.array([0, 1, 1, 0, 0])).ravel(),
        np.add.outer(south, side * np.array([0, 0, 1, 1, 0])).ravel(),
        np.tile(np.arange(5) < 4, len(x)),
        np.full(len(x), 5, np.int32),
        np.full(len(x), 2, np.int8),
    )


class Lattice:
    """Gathers the points around one of them, whatever the order in which they come."""

    def __init__(self) -> None:
        self._nearby, self._crs = np.zeros((2, 0)), CRS(4326)

    def add(self, x: Array, y: Array, crs: CRS) -> None:
        if len(x):
            points, self._crs = np.append(self._nearby, [x, y], axis=1), crs
            middle = points[:, [0 if self._nearby.size else len(x) // 2]]
            reach = abs(points - middle).sum(axis=0)
            nearest = np.argpartition(reach, min(NEARBY, len(reach)) - 1)[:NEARBY]
            self._nearby = points[:, nearest[np.argsort(reach[nearest])]]

    def refuse(self, name: str, grid: Grid, only_if_large: bool) -> None:
        if self._nearby.shape[1] >= (LARGE if only_if_large else 1):
            x, y = self._nearby
            _refuse(name, (x, y), grid.to_cells(x, y, self._crs), grid)


def _refuse(name: str, stored: tuple[Array, Array], cells: tuple[Array, Array], grid: Grid) -> None:
    """Refuse points, given as stored and in cell coordinates, that are likely a table of cells."""
    col, row = cells
    if len(col) > 1 and not (col % 1).any() and not (row % 1).any():
        found, anchor = "all lie on corners of the grid's cells", "south_west"
        pair = _neighbours(stored) if len(col) >= FEWEST else None
    elif len(col) >= FEWEST and (pair := _neighbours(stored) or _neighbours(cells)):
        if np.median(np.hypot(*(z[pair[0]] - z[pair[1]] for z in cells))) < COARSER:
            return
        found, anchor = "fill a lattice that is coarser than the grid", "centre"
    else:
        return
    side = (
        np.median(np.hypot(*(z[pair[0]] - z[pair[1]] for z in stored))) if pair else grid.cell_width
    )
    raise InputError(
        f"the points of {name} {found}, so each may stand for a square. If so, give its side in "
        f"the file's units and where in it the point lies, such as `cell: {side:.4g}` and "
        f"`anchor: {anchor}`. If they are true points, write `cell: 0`."
    )


def _neighbours(points: tuple[Array, Array]) -> tuple[Array, Array] | None:
    """Some points and the nearest to each, if most are evenly spaced at right angles."""
    from scipy.spatial import KDTree

    x, y = points
    chosen = np.flatnonzero(np.isfinite(x + y))
    xy, first = np.unique(np.column_stack([x[chosen], y[chosen]]), axis=0, return_index=True)
    if len(xy) < FEWEST:
        return None
    distances, others = KDTree(xy).query(xy, range(2, 6))
    steps = (xy[others] - xy[:, None]) / distances[..., None]
    is_square = (abs(np.einsum("pnd,pd->pn", steps, steps[:, 0])) < 0.05).any(axis=1)
    is_usual = np.isclose(distances[:, 0], np.median(distances[:, 0]), rtol=0.02, atol=0)
    if (is_square & is_usual).mean() < 0.5:
        return None
    return chosen[first], chosen[first][others[:, 0]]
