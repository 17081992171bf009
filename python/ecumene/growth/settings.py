"""The `growth` section of a study."""

from ecumene.study.base import Workflow


class Growth(Workflow):
    """Takes no keys yet."""
