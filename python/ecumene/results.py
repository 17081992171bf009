"""The Python API: a study's published results, as frames and arrays."""

from ecumene.outputs.results import Map, Results

__all__ = ["Map", "Results"]
