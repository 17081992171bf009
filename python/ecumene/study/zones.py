"""The keys of a level of zones, and of its census."""

from typing import Self

from pydantic import Field, model_validator

from ecumene.study.base import Year
from ecumene.study.inputs import Columns, Input, SpatialInput


class Census(Input):
    """Without a source of its own, the polygons' columns."""

    needs_source = False

    id: str | None = None  # by default, the same column name as in the polygons
    population: Columns = Field(min_length=1)  # several are groups, and the total is their sum
    groups: Columns = Field(default_factory=list)  # beside one total
    year: Year | str | None = Field(None, union_mode="left_to_right")

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.groups and len(self.population) > 1:
            raise ValueError("with `groups`, `population` names the one column of their total")
        names = list(self.group_columns)
        if len(set(self.columns)) < len(self.columns) or len(names) < len(self.groups):
            raise ValueError("a column is named twice in `population` and `groups`")
        if "{year}" in (self.file or self.table or ""):
            if self.year is not None:
                key = "file" if self.file else "table"
                raise ValueError(f"the `{{year}}` in `{key}` gives the years, so leave `year` out")
        elif self.year is None and not all("{year}" in column for column in self.columns):
            raise ValueError(
                "`year` is required: a number or a column. If each year has a column of its own, "
                'write it like `population: "pop_{year}"`.'
            )
        return self

    @property
    def columns(self) -> list[str]:
        return [*self.population, *self.groups]

    @property
    def group_columns(self) -> dict[str, str]:
        """Each group's column, by the group's name: that of the column, less any `{year}`."""
        columns = self.population if len(self.population) > 1 else self.groups
        return {x.replace("{year}", "").strip(" _-") if "{year}" in x else x: x for x in columns}


class ZoneLevel(SpatialInput):
    id: str
    label: str | None = None
    census: Census | None = None
