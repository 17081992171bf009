"""Weights that a forest learns from the source zones (Stevens et al. 2015)."""
