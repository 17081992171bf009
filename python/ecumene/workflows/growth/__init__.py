"""Forecasts of built-up land, after Nieves et al. (2020), and tests of their skill."""
