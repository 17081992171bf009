"""The demo: a seeded, generated country. None of its places or people exist."""
