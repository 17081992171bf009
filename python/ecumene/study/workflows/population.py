"""The `population` section of a study."""

from collections.abc import Iterator

from pydantic import Field

from ecumene.study.base import Name, Names, Reference, Year
from ecumene.study.workflows.methods import Methods


class Population(Methods):
    source: Name = Field(alias="from")
    validate_on: Names = Field(default_factory=list)
    years: list[Year] | None = Field(None, min_length=1)  # by default, every census year

    def references(self) -> Iterator[Reference]:
        yield Reference("from", self.source, "census")
        yield from (Reference("validate_on", level, "census") for level in self.validate_on)
        yield from super().references()
