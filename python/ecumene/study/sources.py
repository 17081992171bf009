"""Keys that say how to read a file."""

from pydantic import Field

from ecumene.study.base import Crs, Settings, Year


class TableFormat(Settings):
    encoding: str | None = None


class Source(TableFormat):
    """A raster, a vector file, or a table of points with `x` and `y` columns."""

    file: str = Field(min_length=1)
    layer: str | None = None  # in a file that holds several
    crs: Crs | None = None
    x: str | None = None
    y: str | None = None


class Census(TableFormat):
    file: str | None = None  # without it, the polygons' own columns
    id: str | None = None  # by default, the same column name as in the polygons
    population: str
    year: Year | str = Field(union_mode="left_to_right")


class ZoneLevel(Source):
    id: str
    label: str | None = None
    census: Census | None = None
