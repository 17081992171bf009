"""The `population` section of a study."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from ecumene.study.base import Name, Names, Reference, Settings, Workflow, Year

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ecumene.load.loader import Loader
    from ecumene.results import Results


class Method(Settings):
    weight: Name | None = None
    mask: Name | None = None
    exclude: Name | None = None

    def references(self) -> Iterator[Reference]:
        for key in "weight", "mask", "exclude":
            if name := getattr(self, key):
                yield Reference(key, name, is_amount=key == "weight")


class Population(Workflow):
    source: Name = Field(alias="from")
    validate_on: Names = Field(default_factory=list)
    years: list[Year] | None = Field(None, min_length=1)  # by default, every census year
    methods: dict[Name, Method] = Field(min_length=1)

    def references(self) -> Iterator[Reference]:
        yield Reference("from", self.source, "census")
        yield from (Reference("validate_on", level, "census") for level in self.validate_on)
        for name, method in self.methods.items():
            for reference in method.references():
                yield reference._replace(key=f"methods.{name}.{reference.key}")

    def load(self, loader: Loader) -> None:
        from ecumene.population.plan import plan

        plan(self, loader)

    def headline(self, results: Results) -> Iterator[RenderableType]:
        from ecumene.population.headline import headline

        return headline(results)
