"""PostGIS: the server, the schemas of a study, and tiles going in and out."""
