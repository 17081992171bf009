"""The study file: its keys, and the rules between them."""
