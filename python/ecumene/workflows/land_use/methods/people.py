"""Where a region's people live after a step."""

from typing import NamedTuple

import numpy as np

from ecumene.geo.grid import Array
from ecumene.workflows.land_use.methods.terms import Equation, Terms, evaluate, housing_terms


class Homes(NamedTuple):
    """A region's cells, once the step's land is allocated."""

    people: Array  # at the start of the step
    was_residential: Array
    is_residential: Array

    @property
    def are_habitable(self) -> Array:
        """Residential land, and other land that has always housed people, such as farms."""
        return self.is_residential | ((self.people > 0) & ~self.was_residential)


def attractiveness(equation: Equation, site: Terms, homes: Homes) -> Array:
    """The people that each cell would hold after as many years as the calibration spans."""
    terms = [*site, *housing_terms(homes.was_residential, homes.is_residential)]
    return evaluate([equation], terms, len(homes.people))[0]


def pressure(equation: Equation, site: Terms, homes: Homes, yearly_change: float) -> Array:
    """The change that each cell would see in a century if all land were open to housing.

    It is given as an inverse hyperbolic sine: a logarithm that keeps its sign and takes 0.
    """
    everywhere = homes._replace(is_residential=np.ones(len(homes.people), bool))
    free = np.maximum(attractiveness(equation, site, everywhere) - homes.people, 0)
    return np.arcsinh(100 * yearly_change * shares(free if yearly_change > 0 else homes.people))


def settle(homes: Homes, attraction: Array, total: float, moving: float, pace: float) -> Array:
    """Place `total` people, of whom the share `moving` of today's leave their cell.

    Movers and newcomers take free housing; if that runs out, all homes grow more crowded alike. A
    decline thins all homes alike, so no cell falls below 0. A new cell offers all that it attracts,
    and an old one goes the part `pace` of the way there.
    """
    habitable = homes.are_habitable
    staying = homes.people * (1 - moving) * habitable
    is_new = homes.is_residential & ~homes.was_residential
    housing = homes.people + (attraction - homes.people) * np.where(is_new, 1, pace)
    free = np.maximum(housing - staying, 0) * habitable
    seeking = np.clip(total - staying.sum(), 0, free.sum())
    return total * shares(staying + seeking * shares(free), habitable)


def shares(*weights: Array) -> Array:
    """Each cell's share of the first weights that are not all 0, or else equal shares."""
    chosen = next((x for x in weights if x.any()), np.ones(len(weights[0])))
    return chosen / chosen.sum(dtype=float)


def moving_within(movers: float, years: int) -> float:
    return 1 - (1 - movers) ** years
