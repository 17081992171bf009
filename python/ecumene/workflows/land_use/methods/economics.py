"""Utility as the net present value of a hectare."""

from typing import NamedTuple

import numpy as np

from ecumene.geo.grid import Array
from ecumene.study.workflows.land_use import RESIDENTIAL, Economics, LandUse

REVENUE, RESIDENTIAL_REVENUE = 1_000, 10_000  # homes outbid other uses by an order of magnitude
COST_SHARE = 0.2  # of the revenue
PAYBACK_YEARS = 10  # a conversion costs this many years' revenue
DISCOUNT_RATE, HORIZON = 0.04, 30


class Values(NamedTuple):
    """Present values, by class."""

    revenue: Array  # where suitability is 1
    cost: Array
    conversion: Array  # [from, to], infinite where it is not allowed

    def utility(self, suitability: Array, held: Array) -> Array:
        """[cell, class], from suitability in that form and the class held, counted from 0."""
        utility = suitability * self.revenue
        utility -= (self.cost + self.conversion)[held]
        return utility


def annuity(rate: float, years: int) -> float:
    """What 1 at the end of each year is worth today."""
    return float(-np.expm1(-years * np.log1p(rate)) / rate) if rate else years


def present_values(settings: LandUse) -> Values:
    names = list(settings.classes)
    revenues, costs, conversion = [], [], np.zeros((len(names), len(names)), np.float32)
    for to, name in enumerate(names):
        given = settings.economics.get(name, Economics()).model_dump(exclude_none=True)
        revenue = given.get("revenue", RESIDENTIAL_REVENUE if name == RESIDENTIAL else REVENUE)
        factor = annuity(given.get("discount_rate", DISCOUNT_RATE), given.get("horizon", HORIZON))
        revenues.append(revenue * factor)
        costs.append(given.get("cost", COST_SHARE * revenue) * factor)
        usual = given.get("conversion_cost", PAYBACK_YEARS * revenue)
        for at, origin in enumerate(names):
            is_fixed = name in settings.fixed or origin in settings.fixed
            is_barred = is_fixed or name in settings.forbidden.get(origin, ())
            cost = given.get("conversion_cost_from", {}).get(origin, usual)
            conversion[at, to] = 0 if at == to else np.inf if is_barred else cost
    return Values(np.array(revenues, np.float32), np.array(costs, np.float32), conversion)
