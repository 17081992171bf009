"""The `imagery` workflow."""
