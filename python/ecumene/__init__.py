"""Ecumene maps where people live and will live, inside PostGIS."""

__version__ = "0.1.0"
