"""Keys that say where data lies, and how to read it."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from ecumene.study.base import Crs, Settings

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
