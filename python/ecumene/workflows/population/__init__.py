"""Census counts redistributed to cells, and scored on finer zones."""
