"""The `land_use` workflow."""
