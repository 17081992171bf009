"""Each cell's part in training, and the blocks of cells that a network may learn from."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array, Window
from ecumene.workflows.imagery.methods.samples import MARGIN, MIDDLE, Blocks, Samples
from ecumene.workflows.imagery.steps.scene import Scene

UNUSED, TRAIN, VALIDATION, TEST = range(4)
ROLES = {"train": TRAIN, "validation": VALIDATION, "test": TEST}

LARGEST_BLOCK = 64


class Patch(NamedTuple):
    """A square of the grid. One on the edge of the test area is two, within it and without."""

    x: int
    y: int
    in_test_area: bool


def patches_in(
    window: Window, side: int, known: Array, in_test_area: Array
) -> Iterator[tuple[Patch, tuple[slice, slice], Array]]:
    """The patches of a window that have known cells, each with its place and those cells."""
    holding = known.reshape(-1, side, window.width // side, side).any(axis=(1, 3))
    for row, col in (np.argwhere(holding) * side).tolist():
        place = slice(row, row + side), slice(col, col + side)
        x, y = (window.col + col) // side, (window.row + row) // side
        for inside in False, True:
            if (cells := known[place] & (in_test_area[place] == inside)).any():
                yield Patch(x, y, inside), place, cells


def samples(scene: Scene, splits: Iterable[tuple[int, int, str]]) -> Samples:
    """Read the blocks, given the x, y and split of each patch outside the test area."""
    side, grid = scene.plan.patch, scene.grid
    roles = np.zeros((grid.height // side + 1, grid.width // side + 1), np.uint8)
    for x, y, split in splits:
        roles[y, x] = ROLES[split]
    random, most = np.random.default_rng(scene.plan.seed), scene.settings.training.max_cells
    # Validation is repeated every epoch, so it gets a smaller share.
    return Samples(
        _blocks(scene, roles, TRAIN, most, random),
        _blocks(scene, roles, VALIDATION, most // 8, random),
    )


def _blocks(
    scene: Scene, roles: Array, role: int, most_cells: int, random: np.random.Generator
) -> Blocks:
    patch = scene.plan.patch
    side = min(patch, LARGEST_BLOCK)
    outer, each = side + 2 * MARGIN, patch // side
    corners = side * np.argwhere((roles == role).repeat(each, axis=0).repeat(each, axis=1))
    corners = random.permutation(corners)[: max(most_cells // outer**2, 1)]
    images = np.empty((len(corners), len(scene.plan.bands), outer, outer), np.float32)
    labels = np.empty((len(corners), len(scene.parts), outer, outer), np.float32)
    in_split, count = np.empty((len(corners), outer, outer), bool), 0
    for row, col in sorted(corners.tolist(), key=lambda x: (x[0] // 256, x[1], x[0])):
        window = Window(row, col, side, side).grown(MARGIN)
        image, known, in_test_area = scene.labelled(window)
        y, x = ((np.arange(outer) + start) // patch for start in (window.row, window.col))
        cell_roles = np.where(
            in_test_area, TEST, roles.take(y, 0, mode="clip").take(x, 1, mode="clip")
        )
        images[count] = np.where(cell_roles == TEST, np.nan, image)
        labels[count] = np.where(cell_roles == TEST, np.nan, known)
        in_split[count] = cell_roles == role
        count += not np.isnan(labels[count, 0][MIDDLE]).all()
    if not count:
        raise too_few_labels()
    return Blocks(images[:count], labels[:count], in_split[:count])


def too_few_labels() -> InputError:
    return InputError(
        "imagery: too few labelled cells are clear in the image to both train and validate. "
        "Check `exclude` and the image's nodata, label more land, or lower `patch`."
    )
