"""Every model's estimates on the test patches: all of them for SQL to score, and a few to see."""

from collections.abc import Iterator

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array, Window
from ecumene.ml.forest import Forest
from ecumene.study.workflows.imagery import BASELINE
from ecumene.workflows.imagery.methods.model import Model
from ecumene.workflows.imagery.methods.scoring import scored
from ecumene.workflows.imagery.steps.scene import LABEL_WINDOW, Scene
from ecumene.workflows.imagery.steps.split import Patch, patches_in

# Among a stratum's fullest patches, one rather more built than most, so that there is something
# to see. No model has a say.
EXAMPLES = """
select distinct on (stratum) stratum, patch_x, patch_y, in_test_area
from (
    select *, percent_rank() over (partition by stratum, cells order by built_pct) as place
    from {patches} where split = 'test'
) as tested
order by stratum, cells desc, abs(place - 0.75), patch_y, patch_x
"""
LARGEST_EXAMPLE = 128  # cells a side


def estimates(session: Session, tiles: str, fits: str, patches: str) -> Rows:
    """For each model and test patch, the labels of its cells and the model's estimates."""
    query = f"select patch_x, patch_y, in_test_area from {patches} where split = 'test'"
    tested = {Patch(*row) for row in session.rows(query)}
    scene = Scene(session, tiles)
    side = scene.plan.patch
    if not tested:
        return
    corners = {(patch.y * side // LABEL_WINDOW, patch.x * side // LABEL_WINDOW) for patch in tested}
    windows = [
        x for x in scene.labelled_windows() if (x.row // x.height, x.col // x.width) in corners
    ]
    for model, found in _each_model(session, tiles, fits, windows):
        for window, values in tracked(found, f"Windows tested with {model}", len(windows)):
            _, labels, in_test_area = scene.labelled(window)
            known = ~np.isnan(labels + values)
            for patch, place, cells in patches_in(window, side, known, in_test_area):
                if patch in tested:
                    yield model, *patch, labels[place][cells], values[place][cells]


def examples(session: Session, tiles: str, fits: str, patches: str) -> Rows:
    """The bands, labels and estimates of one test patch in each stratum."""
    scene, shown = Scene(session, tiles), {}
    step, side = scene.plan.patch, min(scene.plan.patch, LARGEST_EXAMPLE)
    if not scene.settings.labels:
        return
    for stratum, x, y, inside in session.rows(EXAMPLES.format(patches=patches)):
        window = Window(y * step, x * step, side, side)
        image, labels, in_test_area = scene.labelled(window)
        for band, cells in zip(scene.plan.bands, image, strict=True):
            yield stratum, "band", band, cells.ravel()
        labels[in_test_area != inside] = np.nan
        yield stratum, "labels", "labels", labels.ravel()
        shown[stratum] = window, np.isnan(labels)
    for model, found in _each_model(session, tiles, fits, [x for x, _ in shown.values()]):
        for (stratum, (_, unknown)), (_, cells) in zip(shown.items(), found, strict=True):
            yield stratum, "model", model, np.where(unknown, np.nan, cells).ravel()


def _each_model(
    session: Session, tiles: str, fits: str, windows: list[Window]
) -> Iterator[tuple[str, Iterator[tuple[Window, Array]]]]:
    """Each network, the forest and each rival, with its fractions in the windows."""
    scene = Scene(session, tiles)
    for model, stored in session.rows(f"select model, payload from {fits}"):
        if model == BASELINE:
            images = ((window, scene.image(window)) for window in windows)
            yield model, run_tasks(_by_pixel, images, Forest.from_bytes(stored))
        else:
            read = Scene(session, tiles, bands=Model.from_bytes(stored).card.bands).image
            yield model, scored(stored, read, scene.grid.extent, windows, scene.settings.floor)
    for model, rival in zip(scene.settings.rivals, scene.rivals, strict=True):
        yield model, zip(windows, map(rival.read, windows), strict=True)


def _by_pixel(task: tuple[Window, Array], forest: Forest) -> tuple[Window, Array]:
    window, image = task
    cells, known = np.full(image.shape[1:], np.nan), ~np.isnan(image[0])
    cells[known] = forest.predict(image[:, known].T)
    return window, cells
