"""Ecumene maps where people live and will live, inside PostGIS.

For notebooks, `ecumene.results.Results` gives a study's results as frames and arrays.
"""

__version__ = "0.1.0"
