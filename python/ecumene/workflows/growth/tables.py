"""The rows that the plan hands to the models."""

from typing import NamedTuple

from ecumene.db.plan_tables import plan_table


@plan_table("growth_plan")
class GrowthPlan(NamedTuple):
    """The years and covariates of the forecast, and the constants that SQL shares with Python."""

    level: str
    observed: list[int]  # the training years that have a map
    first_year: int
    last_year: int
    covariates: list[str]
    hindsight: str | None  # a layer that is read in the years forecast
    at_start_bit: int  # these three are parts of an overlay's code
    in_reference_bit: int
    probability_unit: int


@plan_table("growth_maps")
class PeopleMap(NamedTuple):
    """A population map within the training years, or else the last before them."""

    layer_id: str
    year: int | None


@plan_table("growth_people")
class ZonePeople(NamedTuple):
    """A zone's people in a scenario and year, from the first training year to the last forecast."""

    scenario: str
    zone_id: str
    year: int
    population: float | None  # None for land alone
    population_source: str | None
