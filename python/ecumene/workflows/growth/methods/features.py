"""What the transition forest sees of a cell in a year. Distances and radii are in cells."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ecumene.geo.focal import disc_mean, distance
from ecumene.geo.grid import Array
from ecumene.geo.kinds import Kind
from ecumene.workflows.growth.methods.extents import built_by

HALO = 40  # cells around a tile, and so the cap on distances
SHARE_RADII = (1, 5, 10, 15)
RECENT_RADII = (1, 3, 10)
HALF_LIFE = 2  # years in which a conversion loses half its weight as recent growth

EDGE = "distance to the built edge"
SHARES = [f"built share within {radius}" for radius in SHARE_RADII]
RECENT = [f"recent growth within {radius}" for radius in RECENT_RADII]


class Covariate(NamedTuple):
    name: str
    layer_ids: Mapping[int, str]  # the layer as it was known in each year
    kind: Kind
    code: float | None = None  # of a categorical layer: the class to measure the distance to


class Scene(NamedTuple):
    """One tile's arrays, each with HALO cells around it."""

    first_built: Array
    layers: Mapping[str, Array]


def inner(cells: Array, halo: int = 0) -> Array:
    """A scene's array with less of its halo."""
    return cells[HALO - halo : halo - HALO, HALO - halo : halo - HALO]


def names(covariates: Sequence[Covariate]) -> list[str]:
    return [EDGE, *SHARES, *RECENT, *(covariate.name for covariate in covariates)]


def features(
    scene: Scene, covariates: Sequence[Covariate], year: int, first_year: int, cells: Array
) -> Array:
    """[cell, feature] in the order of `names`, from nothing dated after `year`."""
    built = built_by(scene.first_built, year).astype(np.float32)
    is_new = (built > 0) & (scene.first_built > first_year)
    recent = np.zeros_like(built)
    recent[is_new] = 0.5 ** ((year - scene.first_built[is_new]) / HALF_LIFE)
    columns = [
        distance(built, (1, 1), HALO, HALO),
        *(_mean_within(built, radius) for radius in SHARE_RADII),
        *(_mean_within(recent, radius) for radius in RECENT_RADII),
        *(_column(x, scene.layers[x.layer_ids[year]], year) for x in covariates),
    ]
    return np.column_stack([column.ravel()[cells] for column in columns]).astype(np.float32)


def _mean_within(cells: Array, radius: int) -> Array:
    # The half cell makes a radius of 1 take in all eight neighbours.
    return disc_mean(inner(cells, radius), (1, 1), radius + 0.5, radius).round(6)


def _column(covariate: Covariate, cells: Array, year: int) -> Array:
    if covariate.kind.is_dated:
        members = built_by(cells, year)
    elif covariate.code is not None:
        members = cells == covariate.code
    else:
        return inner(cells)
    return distance(members.astype(np.float32), (1, 1), HALO, HALO, signed=True)
