"""What the Python models do, apart from fitting: patches, the map, and estimates to be tested."""

import base64
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecumene.database.session import Session, TileReader
from ecumene.errors import InputError
from ecumene.executor import run_tasks
from ecumene.forest import Forest
from ecumene.grid import Array, Window
from ecumene.imagery.model import Model
from ecumene.imagery.scene import LABEL_WINDOW, Plan, Scene
from ecumene.imagery.scoring import scored
from ecumene.imagery.settings import BASELINE
from ecumene.imagery.split import Patch, patches_in
from ecumene.progress import tracked
from ecumene.regrid.cells import Raster, regrid

Rows = Iterator[tuple[Any, ...]]


def patch_labels(session: Session, tiles: str) -> Rows:
    """Each patch with its number of labelled cells and their mean label."""
    scene, sides = Scene(session, tiles), set()
    for window in tracked(scene.labelled_windows(), "Windows of labels"):
        _, labels, in_test_area = scene.labelled(window)
        found = patches_in(window, scene.plan.patch, ~np.isnan(labels), in_test_area)
        for patch, place, cells in found:
            sides.add(patch.in_test_area)
            yield *patch, cells.sum(), labels[place][cells].mean(dtype=float)
    if scene.plan.has_test_area not in sides:
        key = "test_area" if scene.plan.has_test_area else "labelled_area"
        raise InputError(
            f"imagery.{key}: none of its cells is clear in the image. "
            "Check `exclude` and the image's nodata."
        )


def stored_model(session: Session) -> Rows:
    """The row of `imagery_fits` for a model that the study brings."""
    data = base64.b64decode(session.records("imagery.model")[0])
    card = Model.from_bytes(data).card
    yield card.network, card.recipe.model_dump(), [], [], data


def map_tiles(session: Session, tiles: str, fits: str, networks: str) -> Rows:
    """The chosen network's fractions for each year of the image, on the image's grid."""
    query = f"select payload from {fits} join {networks} using (model) where is_chosen"
    [(chosen,)] = session.rows(query)
    session.fitted("built_fraction", {}, [np.frombuffer(chosen, np.uint8)], lambda: chosen)
    for layer in session.layers.series("built_fraction"):
        scene = Scene(session, tiles, layer.year, Model.from_bytes(chosen).card.bands)
        grid = scene.grid
        windows = scene.windows(math.ceil(scene.settings.window / grid.tile_size) * grid.tile_size)
        found = scored(chosen, scene.image, grid.extent, windows)
        for window, cells in tracked(found, f"Windows of {layer.id}", len(windows)):
            for tile in grid.tiles(window):
                part = cells[window.overlap(grid.window(tile))]
                if not np.isnan(part).all():
                    yield layer.year, *tile, session.raster(tile, part, scene.plan.grid_id)


def layer_tiles(session: Session, fractions: str) -> Rows:
    """The map on the study's grid, where a cell is the mean over its area that has data."""
    grid = session.grids[Plan.of(session).grid_id]
    for layer in session.layers.series("built_fraction"):
        reader = TileReader(session.connection, fractions, grid, math.nan, year=layer.year)
        for tile, cells in regrid(Raster.on(grid, reader.read), session.grid, "intensive"):
            yield layer.id, *tile, session.raster(tile, cells)


def estimates(session: Session, tiles: str, fits: str, patches: str) -> Rows:
    """For each model and test patch, the labels of its cells and the model's estimates."""
    query = f"select patch_x, patch_y, in_test_area from {patches} where split = 'test'"
    tested = {Patch(*row) for row in session.rows(query)}
    scene = Scene(session, tiles)
    side = scene.plan.patch
    corners = {(patch.y * side // LABEL_WINDOW, patch.x * side // LABEL_WINDOW) for patch in tested}
    windows = [
        x for x in scene.labelled_windows() if (x.row // x.height, x.col // x.width) in corners
    ]

    def rows(model: str, found: Iterator[tuple[Window, Array]]) -> Rows:
        for window, values in tracked(found, f"Windows tested with {model}", len(windows)):
            _, labels, in_test_area = scene.labelled(window)
            known = ~np.isnan(labels + values)
            for patch, place, cells in patches_in(window, side, known, in_test_area):
                if patch in tested:
                    yield model, *patch, labels[place][cells], values[place][cells]

    for model, stored in session.rows(f"select model, payload from {fits}"):
        if model == BASELINE:
            forest = Forest.from_bytes(stored)
            yield from rows(
                model, run_tasks(_by_pixel, ((x, scene.image(x)) for x in windows), forest)
            )
        else:
            seen = Scene(session, tiles, bands=Model.from_bytes(stored).card.bands)
            yield from rows(model, scored(stored, seen.image, scene.grid.extent, windows))
    for model, rival in zip(scene.settings.rivals, scene.rivals, strict=True):
        yield from rows(model, ((window, rival.read(window)) for window in windows))


def _by_pixel(task: tuple[Window, Array], forest: Forest) -> tuple[Window, Array]:
    window, image = task
    cells, known = np.full(image.shape[1:], np.nan), ~np.isnan(image[0])
    cells[known] = forest.predict(image[:, known].T)
    return window, cells
