"""Layers: those read from files, and those derived from other layers."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ecumene.common.problems import suggestion
from ecumene.geo.kinds import KINDS
from ecumene.study.base import Name, Positive
from ecumene.study.inputs import SpatialInput


def _kind(name: str) -> str:
    if name not in KINDS:
        raise ValueError(f"there is no kind `{name}`. {suggestion(name, KINDS)}")
    return name


KindName = Annotated[str, AfterValidator(_kind)]
Side = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Anchor = Literal["centre", "south_west", "south_east", "north_west", "north_east"]
Band = Annotated[int, Field(ge=1)]


class FileLayer(SpatialInput):
    kind: KindName
    value: str | None = None
    classes: list[float | str] | None = Field(default=None, min_length=1)
    band: Band | None = None
    bands: dict[Name, Band] | None = Field(default=None, min_length=1)
    nodata: float | None = None
    scale: Positive | None = None
    buffer: Positive | None = None  # metres
    missing: Literal["empty", "unknown"] | None = None  # what a raster's nodata stands for
    cell: Side | None = None  # of the square that each point stands for; 0 for true points
    anchor: Anchor = "centre"  # where in its square a point lies

    @field_validator("classes", mode="before")
    @classmethod
    def _as_written(cls, classes: Any) -> Any:
        """One class may stand alone, and a code such as 1.10 keeps its last digit."""
        if classes is None:
            return None
        listed = classes if isinstance(classes, list | tuple) else [classes]
        return [str(x) if isinstance(x, float) and str(x) != str(float(x)) else x for x in listed]

    @field_validator("nodata")
    @classmethod
    def _storable(cls, nodata: float | None) -> float | None:
        """NaN is always nodata, and all values from ±1e38 to infinity count as one."""
        return None if nodata is None or math.isnan(nodata) else max(-3.4e38, min(nodata, 3.4e38))

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.classes and not KINDS[self.kind].is_share:
            raise ValueError("`classes` needs `kind: cover`")
        if self.classes and self.scale:
            raise ValueError("`scale` does not apply to `classes`")
        if self.anchor != "centre" and not self.cell:
            raise ValueError(
                "`anchor` needs `cell`, the side of the square that a point stands for"
            )
        if self.band and self.bands:
            raise ValueError("give `band` or `bands`, not both")
        return self

    @property
    def sources(self) -> list[str]:
        return []
