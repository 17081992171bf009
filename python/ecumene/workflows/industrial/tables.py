"""The rows that the plan hands to the models."""

from typing import NamedTuple

from ecumene.db.plan_tables import plan_table

OUTCOMES = ["rejection", "false_alarm", "miss", "hit"]  # in the order of their codes, from 1


@plan_table("industrial_plan")
class IndustrialPlan(NamedTuple):
    """The windows of the features, and the level of zones whose areas are tested apart."""

    window_m: float
    scales: list[float]
    layers: list[str]  # the further ones, as the classifier names them
    areas: str | None
    as_of: int | None  # the latest year of what the classifier learns from
    outcomes: list[str]


@plan_table("industrial_maps")
class IndustrialMap(NamedTuple):
    """A map, and the built shares that tell where it knows the land."""

    layer_id: str
    fraction_id: str
