"""The workflow's part in `check` and `load`: its labels, its stored model and its output layer."""

import base64
from functools import partial

import numpy as np

from ecumene.catalogue import Layer, latest
from ecumene.derived.metres import square_side
from ecumene.errors import InputError
from ecumene.forest.trees import Forest
from ecumene.grid import Grid
from ecumene.industrial.classifier import Fit
from ecumene.industrial.features import Recipe
from ecumene.industrial.labels import label_tiles
from ecumene.industrial.settings import Industrial
from ecumene.kinds import CATEGORICAL, COVER, INTENSIVE
from ecumene.load.loader import Loader
from ecumene.readers import files

LABELS = Layer("industrial.labels", None, CATEGORICAL, np.nan)
SCALES = (3, 7, 15, 31, 63)  # cells: each about twice the last
BLOCK_METRES, BLOCK_CELLS = 1000, 10  # a block is at least both
WIDEST_HALO = 1000  # cells
CELL_TOLERANCE = 1.25  # area and volume are per cell, so a model suits one size of cell
RECORD_BYTES = 2**20


def plan(settings: Industrial, loader: Loader) -> None:
    layers, problems = loader.layers, loader.problems
    years = layers.shared_years([settings.fraction, settings.height])
    layers.extend(Layer("industrial", year, COVER, 0, "output") for year in years)
    for key, kind in ("fraction", COVER), ("height", INTENSIVE):
        with problems.at(f"industrial.{key}"):
            layer = layers.at(getattr(settings, key), settings.year)
            if layer.kind not in (kind, INTENSIVE):
                raise InputError(f"`{layer.name}` is {layer.kind}; load it with `kind: {kind}`")

    if settings.labels:
        with problems.at("industrial.labels"):
            path = loader.path(settings.labels.file)
            fingerprint = loader.fingerprint(files.companions(path), settings.labels)
            tiles = partial(label_tiles, path, settings.labels, loader.grid)
            loader.add_tiles(LABELS, fingerprint, tiles)

    def inputs_as_of(year: int | None) -> list[int | None]:
        return [layers.at(name, year).as_of for name in (settings.fraction, settings.height)]

    recipe = recipe_for(settings, loader.grid)
    learned = latest([settings.year, *inputs_as_of(settings.year)])
    if settings.model:
        with problems.at("industrial.model"):
            fit = _add_model(loader, settings.model)
            recipe, learned = fit.recipe, fit.as_of
    for layer in layers.series("industrial"):  # one classifier maps every year
        layers.update(layer, as_of=latest([learned, *inputs_as_of(layer.year)]))
    if recipe.halo(loader.grid) > WIDEST_HALO:
        raise InputError(
            f"a window spans more than {2 * WIDEST_HALO:,} cells. Lower `window` and `scales`, "
            "which are in metres, or use larger cells."
        )
    loader.add_records(
        "industrial.plan", [recipe._asdict() | {"areas": settings.areas, "as_of": learned}]
    )


def recipe_for(settings: Industrial, grid: Grid) -> Recipe:
    scales = settings.scales
    if scales is None:
        scales = tuple(float(f"{cells * square_side(grid):.3g}") for cells in SCALES)
    return Recipe(settings.window, [x for x in dict.fromkeys(scales) if x != settings.window])


def block_metres(settings: Industrial, grid: Grid) -> float:
    """The side of a spatial block. One of a few cells would be no harder than a random split."""
    return settings.block or max(BLOCK_METRES, BLOCK_CELLS * square_side(grid))


def _add_model(loader: Loader, file: str) -> Fit:

    path = loader.path(file)
    if not path.is_file():
        raise InputError(f"{path} is a folder; name the .safetensors file")
    data = path.read_bytes()
    fit = Fit.of(Forest.from_bytes(data))
    cell = square_side(loader.grid)
    if not 1 / CELL_TOLERANCE <= cell / fit.cell_metres <= CELL_TOLERANCE:
        raise InputError(
            f"{path.name} learned from cells of {fit.cell_metres:,.0f} m, and this grid's are "
            f"{cell:,.0f} m. Use cells of about the same size."
        )
    pieces = (data[at : at + RECORD_BYTES] for at in range(0, len(data), RECORD_BYTES))
    loader.add_records("industrial.model", (base64.b64encode(x).decode() for x in pieces))
    return fit
