"""The `imagery` section of a study."""

from ecumene.study.base import Workflow


class Imagery(Workflow):
    """Takes no keys yet."""
