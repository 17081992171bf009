"""What a run would refuse in the image and its labels, found without one."""

import numpy as np

from ecumene.db.session import Session
from ecumene.workflows.imagery.steps.mapping import patch_labels
from ecumene.workflows.imagery.steps.scene import Scene
from ecumene.workflows.imagery.steps.split import too_few_labels
from ecumene.workflows.imagery.steps.testing import no_shared_cell


def check(session: Session) -> None:
    scene, patches = Scene(session, ""), [*patch_labels(session, "")]
    learns = not scene.settings.model or scene.settings.fine_tune
    if learns and sum(not in_test_area for _, _, in_test_area, *_ in patches) < 2:
        raise too_few_labels()
    if not (patches and scene.rivals):
        return
    for window in scene.labelled_windows():
        _, (labels, *_), in_test_area = scene.labelled(window)
        known = ~np.isnan(sum((rival.read(window) for rival in scene.rivals), labels))
        if (known & (in_test_area == scene.plan.has_test_area)).any():
            return
    raise no_shared_cell()
