"""How much of something lies near each cell, as Gaussian means whose widths are in cells.

Each function takes cells with a border of `halo` cells, and returns those within the border.
"""

import numpy as np
from scipy import ndimage

from ecumene.geo.grid import Array

NEAR = (0.7, 1.5, 4)  # standard deviations
WIDE = 12
CUT = 3  # standard deviations, beyond which a cell has no weight
REACH = CUT * WIDE  # the halo that the widest mean needs


def gaussian_mean(cells: Array, width: float, halo: int) -> Array:
    """Nodata counts as 0."""
    reach = round(CUT * width)
    spare = halo - reach
    near = cells[spare : len(cells) - spare, spare : cells.shape[1] - spare]
    near = np.nan_to_num(near) if near.dtype.kind == "f" else near
    if not near.any():
        return np.zeros(np.subtract(near.shape, 2 * reach), np.float32)
    along = ndimage.gaussian_filter1d(near.astype(np.float32), width, radius=reach)
    return ndimage.gaussian_filter1d(along[:, reach:-reach], width, 0, radius=reach)[reach:-reach]


def neighbours(is_built: Array, halo: int) -> Array:
    """The score of the `neighbours` baseline: the mean of the built shares at the NEAR widths."""
    return np.mean([gaussian_mean(is_built, width, halo) for width in NEAR], axis=0)


def edge_score(distance: Array, near: Array) -> Array:
    """The score of the `edge` baseline: the nearest first, in cells, and then by `neighbours`."""
    return 0.01 * near.astype(float) - distance
