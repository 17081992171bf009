"""The `urbanisation` workflow."""
