"""The `urbanisation` section of a study."""

from collections.abc import Iterator

from pydantic import Field

from ecumene.study.base import Name, Names, Reference, Use, Workflow, Year

GRID = "urbanisation"


class Urbanisation(Workflow):
    output_maps = ("urbanisation", "urbanisation_level1")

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
