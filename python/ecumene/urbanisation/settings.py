"""The `urbanisation` section of a study."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from ecumene.study.base import Name, Names, Reference, Use, Workflow, Year

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ecumene.load.loader import Loader
    from ecumene.results import Results

GRID = "urbanisation"


class Urbanisation(Workflow):
    population: Name
    built_surface: Name | None = None
    land_surface: Name | None = None
    zones: Names = Field(default_factory=list)  # by default, every level
    years: list[Year] | None = Field(None, min_length=1)  # by default, those of `population`

    def references(self) -> Iterator[Reference]:
        for key in "population", "built_surface", "land_surface":
            if name := getattr(self, key):
                yield Reference(key, name, "map", use=Use.AMOUNT)
        yield from (Reference("zones", level, "level") for level in self.zones)

    def load(self, loader: Loader) -> None:
        from ecumene.urbanisation.plan import plan

        plan(self, loader)

    def headline(self, results: Results) -> Iterator[RenderableType]:
        from ecumene.urbanisation.headline import headline

        return headline(results)
