"""The utilities of the reference models that learn nothing."""

import numpy as np

from ecumene.geo.focal import distance
from ecumene.geo.grid import Array
from ecumene.geo.nearness import edge_score, neighbours
from ecumene.workflows.land_use.methods.terms import RegionState

STAYING = 100  # more than any difference in score, so that land changes only on demand
OTHER_USES = 1e-7  # their weight, so that making room for them never decides where homes go


def utility(model: str, start: RegionState, held: Array, conversion: Array, home: int) -> Array:
    """[cell with a class, class]. Each class grows, or shrinks, by its score at the start.

    `held` and `home` count classes from 0, and `conversion` is infinite where it is not allowed.
    """
    land, has_class = start.land_around, start.land > 0
    scores = np.empty((len(held), len(conversion)), np.float32)
    for number in range(len(conversion)):
        is_class = land == number + 1
        score = neighbours(is_class, start.halo)
        if model == "edge":
            cells = np.where(land == 0, np.nan, is_class)
            score = edge_score(distance(cells, (1, 1), start.halo, start.halo, True), score)
        scores[:, number] = score[start.inside][has_class]
    scores[np.arange(len(held)), held] += STAYING
    scores[:, np.arange(len(conversion)) != home] *= OTHER_USES
    return np.where(np.isinf(conversion[held]), np.float32(-np.inf), scores)
