"""The `industrial` section of a study."""

from ecumene.study.base import Workflow


class Industrial(Workflow):
    """Takes no keys yet."""
