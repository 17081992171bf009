"""The `land_use` section of a study."""

from ecumene.study.base import Workflow


class LandUse(Workflow):
    """Takes no keys yet."""
