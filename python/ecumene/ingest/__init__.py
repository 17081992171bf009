"""From a study's sources to its stored tiles, zones and plan tables."""
