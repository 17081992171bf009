"""Putting rasters and shapes onto a grid. Arrays in, arrays out."""
