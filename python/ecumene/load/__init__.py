"""`check` and `load`: one pass over a study's files, with or without a database behind it."""
