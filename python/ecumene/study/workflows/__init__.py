"""The keys of each workflow."""
