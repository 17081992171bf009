"""Every model's estimates on the test patches: all of them for SQL to score, and a few to see."""

from collections.abc import Iterator

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.common.problems import InputError
from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array, Window
from ecumene.ml.forest import Forest
from ecumene.workflows.imagery.methods.baselines import BASELINES, REACH, Baseline
from ecumene.workflows.imagery.methods.model import NetworkEnsemble
from ecumene.workflows.imagery.methods.scoring import floored, scored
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
    scored_any = False
    for model, found in _each_model(session, tiles, fits, windows):
        for window, values in tracked(found, f"Windows tested with {model}", len(windows)):
            _, (labels, *_), in_test_area = scene.labelled(window)
            known = ~np.isnan(sum((rival.read(window) for rival in scene.rivals), labels))
            arrays = labels, values, _coarse_cells(scene, window)
            for patch, place, cells in patches_in(window, side, known, in_test_area):
                if patch in tested:
                    scored_any = True
                    yield (
                        model,
                        *patch,
                        *(x[place][cells].tolist() for x in arrays),
                    )
    if not scored_any:
        raise no_shared_cell()


def no_shared_cell() -> InputError:
    return InputError(
        "imagery.rivals: there is no test cell where all of them have data. Check their "
        "extent, and give `missing: empty` to one whose nodata is unbuilt land."
    )


def _coarse_cells(scene: Scene, window: Window) -> Array:
    """For each cell of a window, a number that it shares with the rest of its coarse cell."""
    rows = (window.row + np.arange(window.height)) // scene.plan.coarse_rows
    cols = (window.col + np.arange(window.width)) // scene.plan.coarse_cols
    return rows[:, None] * scene.grid.width + cols


def examples(session: Session, tiles: str, fits: str, patches: str) -> Rows:
    """The bands, labels and estimates of one test patch in each stratum."""
    scene, shown = Scene(session, tiles), {}
    step, side = scene.plan.patch, min(scene.plan.patch, LARGEST_EXAMPLE)
    if not scene.settings.labels:
        return
    for stratum, x, y, inside in session.rows(EXAMPLES.format(patches=patches)):
        window = Window(y * step, x * step, side, side)
        image, (labels, *_), in_test_area = scene.labelled(window)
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
    """Each fitted model and rival, with its fractions in the windows, under the same floor."""
    scene = Scene(session, tiles)

    def fractions_of(model: str, stored: bytes) -> Iterator[Array]:
        if model in BASELINES:
            images = (scene.image(window.grown(REACH)) for window in windows)
            return run_tasks(_by_trees, images, BASELINES[model], Forest.from_bytes(stored))
        read = Scene(session, tiles, bands=NetworkEnsemble.from_bytes(stored).card.bands).image
        return (outputs[0] for _, outputs in scored(stored, read, scene.grid.extent, windows))

    fitted = session.rows(f"select model, payload from {fits}")
    models = [(model, fractions_of(model, stored)) for model, stored in fitted]
    models += zip(scene.settings.rivals, (map(x.read, windows) for x in scene.rivals), strict=True)
    for model, found in models:
        yield model, zip(windows, (floored(x, scene.settings.floor) for x in found), strict=True)


def _by_trees(image: Array, baseline: Baseline, trees: Forest) -> Array:
    return baseline.fractions(trees, image)[REACH:-REACH, REACH:-REACH]
