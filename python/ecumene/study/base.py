"""What every part of a study file shares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ecumene.load.loader import Loader
    from ecumene.results import Results


def _name(text: str) -> str:
    # Layer ids are built from names with `.`, `:` and `@`.
    if not text.strip() or len(text) > 60 or any(mark in text for mark in ".:@\0"):
        raise ValueError(f"{text!r} is not a name: use 1 to 60 characters, without `.`, `:` or `@`")
    return text


def _crs(text: str) -> str:
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        CRS.from_user_input(text)
    except CRSError:
        raise ValueError(f'{text!r} is not a known CRS; write it like "EPSG:32721"') from None
    return text


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Name = Annotated[str, AfterValidator(_name)]
Names = Annotated[list[Name], BeforeValidator(_as_list)]  # one name, or a list of them
Crs = Annotated[str, AfterValidator(_crs)]
Year = Annotated[int, Field(ge=1, le=9999)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )


class Reference(NamedTuple):
    """A name that one key of the study gives for something defined elsewhere in it."""

    key: str
    name: str
    # A `map` is the layer of that name if there is one, else the method.
    to: Literal["layer", "method", "map", "level", "census"] = "layer"
    is_amount: bool = False  # if so, negative values in the layer are refused


class Workflow(Settings):
    """The settings of one workflow, and its part in `check`, `load` and `run`.

    Reading a study imports every workflow's settings, so their methods import what is heavy.
    """

    def references(self) -> Iterator[Reference]:
        """Every layer, method and zone level that these settings name."""
        return iter(())

    def load(self, loader: Loader) -> None:
        """Check the settings against the data, and load the workflow's own files and grids."""

    def headline(self, results: Results) -> Iterator[RenderableType]:
        """What `ecumene run` prints at the end."""
        return iter(())
