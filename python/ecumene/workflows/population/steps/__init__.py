"""The bodies of the Python models: they read the database, and call the methods."""
