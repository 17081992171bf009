"""The `growth` workflow."""
