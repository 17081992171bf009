"""The `urbanisation` section of a study."""

from ecumene.study.base import Workflow


class Urbanisation(Workflow):
    """Takes no keys yet."""
