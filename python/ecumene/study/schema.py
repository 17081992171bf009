"""The whole study, and the order of its workflows."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from ecumene.compare.settings import Compare
from ecumene.growth.settings import Growth
from ecumene.imagery.settings import Imagery
from ecumene.industrial.settings import Industrial
from ecumene.land_use.settings import LandUse
from ecumene.population.settings import Population
from ecumene.study.base import Crs, Name, Positive, Settings, Workflow
from ecumene.study.layers import AnyLayer
from ecumene.study.sources import ZoneLevel
from ecumene.urbanisation.settings import Urbanisation

# A workflow may use the layers of any earlier stage.
STAGES = (
    "load",
    "imagery",
    "industrial",
    "population",
    "urbanisation",
    "growth",
    "land_use",
    "compare",
)
OUTPUT_LAYERS = {"built_fraction": "imagery", "industrial": "industrial"}


class GridSettings(Settings):
    crs: Crs | None = None
    cell: Positive | None = None
    like: Name | None = None
    tile: int = Field(256, ge=4, le=256)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = {key for key in ("crs", "cell", "like") if getattr(self, key) is not None}
        if given not in ({"crs", "cell"}, {"like"}):
            raise ValueError("give `crs` and `cell`, or `like` alone")
        return self


class Study(Settings):
    name: str
    description: str | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    grid: GridSettings
    zones: dict[Name, ZoneLevel] = Field(default_factory=dict)
    layers: dict[Name, AnyLayer] = Field(default_factory=dict)
    imagery: Imagery | None = None
    industrial: Industrial | None = None
    population: Population | None = None
    urbanisation: Urbanisation | None = None
    growth: Growth | None = None
    land_use: LandUse | None = None
    compare: Compare | None = None

    @field_validator("name")
    @classmethod
    def _schema_name(cls, name: str) -> str:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", name) or "__" in name:
            raise ValueError(
                f"{name!r} must also serve as a schema's name: start with a letter, and use up to "
                "50 of a-z, 0-9 and single underscores"
            )
        if name in ("public", "information_schema") or name.startswith("pg_"):
            raise ValueError(f"{name!r} belongs to PostgreSQL; choose another name")
        return name

    @property
    def workflows(self) -> dict[str, Workflow]:
        """The workflows that this study uses, in the order that they run."""
        return {stage: flow for stage in STAGES if (flow := getattr(self, stage, None))}

    @property
    def methods(self) -> list[str]:
        return list(self.population.methods) if self.population else []

    @property
    def groups(self) -> list[str]:
        """The age and sex groups that are mapped."""
        census = self.zones[self.population.source].census if self.population else None
        return list(census.group_columns) if census else []

    def stage_of(self, layer: str) -> str:
        """The stage after which a layer or method exists."""
        if layer in self.layers:
            stages = [self.stage_of(source) for source in self.layers[layer].sources]
            return max(stages, key=STAGES.index, default="load")
        workflow = OUTPUT_LAYERS.get(layer, "")
        return workflow if workflow in self.workflows else "population"
