"""What every layer of the package uses: problems, progress, and the executor."""
