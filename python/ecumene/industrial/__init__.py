"""The `industrial` workflow."""
