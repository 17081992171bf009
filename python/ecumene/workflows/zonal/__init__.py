"""The `zonal` workflow: published layers, and their statistics in zones or any polygon."""
