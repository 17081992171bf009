"""The rows that the plan hands to the models."""

from typing import NamedTuple

from ecumene.db.plan_tables import plan_table

LABELS, TEST_AREA = "imagery.labels", "imagery.test_area"  # layers on the image's grid
COARSE_METRES = 100  # models are also scored on cells of this side, at which people are mapped


def part_layer(part: str | None) -> str:
    """The layer of the vector labels of one part, or of all."""
    return f"imagery.parts.{part}" if part else LABELS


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
    raster_layers: list[str]  # labels from rasters, which add to those from shapes
    raster_parts: list[str]  # the part that each of them belongs to
    coarse_rows: int  # the image's cells down and across a coarse cell
    coarse_cols: int
