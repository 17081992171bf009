"""Ecumene maps where people live and will live, inside PostGIS.

For notebooks, `ecumene.results.Results` gives a study's results as frames and arrays.
"""

from ecumene.common.version import __version__

__all__ = ["__version__"]
