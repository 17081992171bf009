"""Age and sex groups: several counts of a census, placed as their total is."""
