"""How often each cell is built on, over members that differ in demand, trees and luck."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ecumene.geo.grid import Array


class Zone(NamedTuple):
    number: int
    scores: Array  # [cell, group of trees]
    start: int  # built cells
    needed: Array  # [scenario, year]: the forecast of built cells
    spread: Array  # [year]: the standard error of its logarithm


def votes(zone: Zone, members: int, seed: int) -> Array:
    """[scenario, year, cell]: the members in which the cell is built by then.

    A member takes one quantile of demand and one group of trees. It draws cells one after another
    with chances in proportion to their odds, which is to rank them by log odds plus Gumbel noise.
    """
    random = np.random.default_rng([seed, zone.number])
    log_odds = special.logit(np.clip(zone.scores.T.astype(np.float32), 1e-6, 0.99))
    quantiles = special.ndtri((random.permutation(members) + 0.5) / members)
    wanted = np.rint(zone.needed * np.exp(quantiles[:, None, None] * zone.spread)) - zone.start
    demands = np.maximum.accumulate(np.clip(wanted, 0, len(zone.scores)), axis=2).astype(int)
    counts = np.zeros((*zone.needed.shape, len(zone.scores)), np.uint8)
    for member, demand in enumerate(demands):
        keys = log_odds[member % len(log_odds)] + random.gumbel(size=len(zone.scores))
        order = np.argsort(-keys)
        for place, count in np.ndenumerate(demand):
            counts[place][order[:count]] += 1
    return counts
