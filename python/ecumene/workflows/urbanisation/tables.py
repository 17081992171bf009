"""The rows that the plan hands to the models."""

from typing import NamedTuple

from ecumene.db.plan_tables import plan_table


@plan_table("urbanisation_maps")
class UrbanisationMap(NamedTuple):
    """A year to classify, with its layers."""

    year: int | None
    population_id: str
    built_id: str | None
    land_id: str | None


@plan_table("urbanisation_levels")
class ClassifiedLevel(NamedTuple):
    """A level of zones to classify."""

    level: str


@plan_table("urbanisation_classes")
class UrbanClass(NamedTuple):
    """A class of level 2."""

    code: int
    class_: str
