"""The rows that the plan hands to the models."""

from typing import NamedTuple

from ecumene.db.plan_tables import plan_table

LABELS, TEST_AREA = "imagery.labels", "imagery.test_area"  # layers on the image's grid


@plan_table("imagery_plan")
class ImageryPlan(NamedTuple):
    """The image, its layers as they are named on its grid, and how it is cut into patches."""

    grid_id: str
    year: int | None  # of the labels
    bands: list[str]
    band_layers: list[str]
    exclude_layers: list[str]
    rival_layers: list[str]
    patch: int  # cells a side; 0 without labels
    seed: int
    trains: bool
    has_test_area: bool
    as_of: int | None  # the latest year of what the networks learn from
