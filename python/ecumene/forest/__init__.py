"""Random forests for every workflow: grown by scikit-learn, scored and stored here."""

from ecumene.forest.trees import Forest

__all__ = ["Forest"]
