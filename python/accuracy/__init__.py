"""`make accuracy`: every real place, scored against its baselines."""
