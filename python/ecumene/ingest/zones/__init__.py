"""Zones: their shapes, their census, and their index on a grid."""
