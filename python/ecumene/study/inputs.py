"""Keys that say where data lies, and how to read it."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from ecumene.study.base import Crs, Settings, Year

# One column, or a list of them.
Columns = Annotated[list[str], BeforeValidator(lambda x: x if isinstance(x, list) else [x])]


def known_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise ValueError(f"{name!r} is not an encoding; try utf-8, cp1252 or utf-16") from None
    return name


class TableFormat(Settings):
    """Only `encoding` is needed whenever it differs; the rest, where a file is ambiguous."""

    encoding: Annotated[str | None, AfterValidator(known_encoding)] = None
    sheet: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    thousands: Literal[".", ",", " ", "'", ""] | None = None

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, mark: str | None) -> str | None:
        mark = "\t" if mark in ("tab", "\\t") else mark
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise ValueError('give one plain character in quotes, such as ";", or `tab`')
        return mark

    @model_validator(mode="after")
    def _marks_differ(self) -> Self:
        if self.decimal and self.decimal == self.thousands:
            raise ValueError("`decimal` and `thousands` cannot be the same mark")
        return self


class Input(TableFormat):
    """Where data lies. `ingest.sources.sources_of` turns it into sources."""

    file: str | None = None


class SpatialInput(Input):
    """A raster, a vector file, or a table of points with `x` and `y` columns."""

    file: str = Field(min_length=1)
    layer: str | None = None  # in a file that holds several
    crs: Crs | None = None
    x: str | None = None
    y: str | None = None


class Census(Input):
    """Without a `file`, the polygons' own columns."""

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
        if "{year}" in (self.file or ""):
            if self.year is not None:
                raise ValueError("the `{year}` in `file` gives the years, so leave `year` out")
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
