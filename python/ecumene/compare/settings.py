"""The `compare` section of a study."""

from ecumene.study.base import Workflow


class Compare(Workflow):
    """Takes no keys yet."""
