"""The rows that the plan hands to the models."""

from typing import NamedTuple

from ecumene.db.plan_tables import plan_table


@plan_table("land_use_plan")
class LandUsePlan(NamedTuple):
    """The years of calibration, the neighbourhoods, and what all scenarios share."""

    years: list[int]  # those of `calibrate` that have a map
    radii: list[float]  # metres
    level: str
    residential: int  # its number among the classes, from 1
    window_decay: float
    area_tolerance: float


@plan_table("land_use_classes")
class LandClass(NamedTuple):
    """A class of land, with the codes that the map has for it."""

    class_: int
    class_name: str
    codes: list[int]
    is_fixed: bool


@plan_table("land_use_steps")
class TimeStep(NamedTuple):
    """A scenario's step, by the year in which it ends."""

    scenario: str
    start: int
    year: int
    level: str
    demand_is_observed: bool
    is_scored: bool


@plan_table("land_use_amounts")
class Amount(NamedTuple):
    """What a table demands of a class in a region and year. Class 0 is people."""

    scenario: str
    zone_id: str
    year: int
    class_: int
    amount: float
    unit_m2: float | None  # None where it counts cells


@plan_table("land_use_sources")
class MapSource(NamedTuple):
    """The layer of an observed or rival map's land or people in a year."""

    model: str
    part: str
    year: int
    layer_id: str
    layer_year: int | None
