"""Applying a model to an image of any size, window by window and without seams."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np
import torch

from ecumene.common.executor import run_tasks
from ecumene.geo.grid import Array, Window
from ecumene.workflows.imagery.methods.model import Model
from ecumene.workflows.imagery.methods.networks import UNet, device


def fractions(model: Model, image: Array, floor: float = 0) -> Array:
    """The built fractions of a whole image of [band, row, column]; NaN where it has no data.

    A sigmoid never reaches 0, so it would mask nothing and put people in every field. Fractions
    up to `floor` become 0, and those up to twice as much are lowered, to leave no step.
    """
    with torch.inference_mode():
        found = model(image[None])[0].cpu().numpy()
    found = np.clip(2 * (found - floor), 0, found)
    return np.where(np.isnan(image[0]), np.nan, found)


def best_window(network: UNet) -> int:
    """The side in cells at which windows score fastest.

    A large one wastes less on its halo, but on a CPU half of its time goes to mapping fresh memory
    for each layer's output.
    """
    return 1024 if device().type == "cuda" else min(max(256, 16 * network.halo), 1024)


def scored(
    stored: bytes,
    read: Callable[[Window], Array],
    extent: Window,
    windows: Iterable[Window],
    floor: float,
) -> Iterator[tuple[Window, Array]]:
    """Each window's fractions, equal to those that the whole image of `extent` would give."""
    network = _ready(stored).network
    views = ((window, _view(window, network, extent)) for window in windows)
    return run_tasks(_score, ((window, view, read(view)) for window, view in views), stored, floor)


def _view(window: Window, network: UNet, extent: Window) -> Window:
    """All that a window's cells depend on. It starts where the whole image's pooling would."""
    rows, cols = extent.overlap(window.grown(network.halo))
    top, left = (side.start - side.start % network.stride for side in (rows, cols))
    return Window(top, left, rows.stop - top, cols.stop - left)


def _score(task: tuple[Window, Window, Array], stored: bytes, floor: float) -> tuple[Window, Array]:
    window, view, image = task
    torch.set_num_threads(1)  # each core has a window of its own
    cells = np.full((window.height, window.width), np.nan, np.float32)
    cells[window.overlap(view)] = fractions(_ready(stored), image, floor)[view.overlap(window)]
    return window, cells


@lru_cache(maxsize=3)
def _ready(stored: bytes) -> Model:
    card, network = Model.from_bytes(stored)
    return Model(card, network.fused())
