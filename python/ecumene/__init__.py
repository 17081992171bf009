"""Ecumene maps where people live and will live, inside PostGIS.

`run` builds a study from a file or a dict, and `open` finds one that was built before. Both give
`Results`. Bad input raises `InputError`, and any other failure of a run its base, `EcumeneError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ecumene.common.problems import EcumeneError, InputError
from ecumene.common.version import __version__

if TYPE_CHECKING:
    from ecumene.results import Map, Results, open, run  # noqa: F401

# Without `open`, which would hide Python's own after `from ecumene import *`.
__all__ = ["EcumeneError", "InputError", "Map", "Results", "__version__", "run"]


def __getattr__(name: str) -> Any:
    """Import the API at first use, so that the command line starts quickly."""
    if name not in __dir__():
        raise AttributeError(f"module 'ecumene' has no attribute {name!r}")
    return getattr(import_module("ecumene.results"), name)


def __dir__() -> list[str]:
    return [*__all__, "open"]
