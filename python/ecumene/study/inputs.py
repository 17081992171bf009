"""Keys that say where data lies, and how to read it."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    field_validator,
    model_validator,
)

from ecumene.study.base import Crs, Settings

# One column, or a list of them.
Columns = Annotated[list[str], BeforeValidator(lambda x: x if isinstance(x, list) else [x])]


def _as_written(values: Any) -> Any:
    """One value may stand alone, and a code such as 1.10 keeps its last digit."""
    listed = values if isinstance(values, list | tuple) else [values]
    return [str(x).lower() if isinstance(x, bool) else x for x in listed]


Values = Annotated[list[str], BeforeValidator(_as_written), Field(min_length=1)]


def _marks(marks: Any) -> Any:
    """NaN is always nodata, and all values from ±1e38 to infinity count as one."""
    found = []
    for mark in marks if isinstance(marks, list | tuple) else [] if marks is None else [marks]:
        try:
            found += [] if math.isnan(float(mark)) else [max(-3.4e38, min(float(mark), 3.4e38))]
        except (TypeError, ValueError):
            found.append(mark)
    return found


# What a source writes for a missing value, or for nobody: numbers or texts.
Marks = Annotated[list[float | str], BeforeValidator(_marks)]


class InMemory:
    """A frame or a raster of the calling program. Stored settings keep only its type's name."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def __repr__(self) -> str:
        return self.content if isinstance(self.content, str) else type(self.content).__name__

    def __deepcopy__(self, _: object) -> Self:
        return self


Data = Annotated[
    Any,
    AfterValidator(lambda x: x if x is None or isinstance(x, InMemory) else InMemory(x)),
    PlainSerializer(repr, when_used="json-unless-none"),
]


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
    """Where data lies. `ingest.series.sources_of` turns it into sources."""

    needs_source: ClassVar[bool] = True

    file: str | None = Field(default=None, min_length=1)
    table: str | None = Field(default=None, min_length=1)  # in the study's database
    query: str | None = Field(default=None, min_length=1)
    data: Data = None
    where: dict[str, Values] = Field(default_factory=dict)  # the rows to keep

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [f"`{key}`" for key in ("file", "table", "query", "data") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")
        if self.needs_source and not given:
            raise ValueError("`file` is required, or else `table` or `query`")
        return self

    def __hash__(self) -> int:
        return hash((self.file, self.table, self.query, self.data))

    @property
    def origin(self) -> str:
        """The source in a few words, for messages and reports. It is blank if there is none."""
        if self.query:
            words = " ".join(self.query.split())
            return f"the query `{words:.60}{'…' * (len(words) > 60)}`"
        return self.file or self.table or (f"the {self.data}" if self.data else "")


class SpatialInput(Input):
    """A raster, features, or a table of points with `x` and `y` columns."""

    layer: str | None = None  # in a file that holds several, or a NetCDF variable
    geometry: str | None = None  # the column of shapes or rasters, in a table that has several
    crs: Crs | None = None
    x: str | None = None
    y: str | None = None
    skip_invalid: bool = False  # leave out rows without usable coordinates or values
