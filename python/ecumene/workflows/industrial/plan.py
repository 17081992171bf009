"""The workflow's part in `check` and `load`: its labels, its stored model and its output layer."""

from functools import partial

import numpy as np

from ecumene.common.problems import InputError, listing
from ecumene.geo.grid import Grid
from ecumene.geo.kinds import CATEGORICAL, COVER, INTENSIVE
from ecumene.geo.metres import square_side
from ecumene.ingest.loader import Loader
from ecumene.ml.forest import Forest
from ecumene.study.catalogue import Layer, latest
from ecumene.study.workflows.industrial import Industrial
from ecumene.workflows.industrial.methods.classifier import ClassifierCard
from ecumene.workflows.industrial.methods.features import Windows
from ecumene.workflows.industrial.plan_labels import label_tiles
from ecumene.workflows.industrial.tables import OUTCOMES, IndustrialMap, IndustrialPlan

LABELS = Layer("industrial.labels", None, CATEGORICAL, np.nan)
SCALES = (3, 7, 15, 31, 63)  # cells: each about twice the last
BLOCK_METRES, BLOCK_CELLS = 1000, 10  # a block is at least both
WIDEST_HALO = 1000  # cells
CELL_TOLERANCE = 1.25  # area and volume are per cell, so a model suits one size of cell


def plan(settings: Industrial, loader: Loader) -> None:
    layers, problems = loader.layers, loader.problems
    used = [settings.fraction, settings.height, *settings.layers]
    years = layers.shared_years(used)
    for name, fill in zip(settings.output_layers, (0, np.nan), strict=True):
        layers.extend(Layer(name, year, COVER, fill, "output") for year in years)
    for name in settings.layers:
        with problems.at("industrial.layers"):
            if layers.at(name, settings.year).kind.has_classes:
                raise InputError(
                    f"`{name}` holds classes, which have no mean. Load it with `kind: cover` and "
                    "the telling `classes`."
                )
    for key, kind in ("fraction", COVER), ("height", INTENSIVE):
        with problems.at(f"industrial.{key}"):
            layer = layers.at(getattr(settings, key), settings.year)
            if layer.kind not in (kind, INTENSIVE):
                raise InputError(f"`{layer.name}` is {layer.kind}; load it with `kind: {kind}`")

    if settings.labels:
        with problems.at("industrial.labels"):
            source = loader.source(settings.labels)
            fingerprint = loader.fingerprint([source], settings.labels)
            tiles = partial(label_tiles, source, settings.labels, loader.grid)
            loader.add_tiles(LABELS, fingerprint, tiles)

    def inputs_as_of(year: int | None) -> list[int | None]:
        return [layers.at(name, year).as_of for name in used]

    recipe = windows_for(settings, loader.grid)
    learned = latest([settings.year, *inputs_as_of(settings.year)])
    if settings.model:
        with problems.at("industrial.model"):
            fit = _add_model(loader, settings.model)
            recipe, learned = fit.recipe, fit.as_of
            by_name = set(fit.layers) == set(settings.layers)
            if len(fit.layers) != len(settings.layers) or (
                by_name and fit.layers != settings.layers
            ):
                raise InputError(
                    f"{settings.model} takes the further layers {listing(fit.layers) or 'none'}. "
                    "List them or their stand-ins, in that order, in `layers`."
                )
    for layer in [x for name in settings.output_layers for x in layers.series(name)]:
        # One classifier maps every year.
        layers.update(layer, as_of=latest([learned, *inputs_as_of(layer.year)]))
    if recipe.halo(loader.grid) > WIDEST_HALO:
        raise InputError(
            f"a window spans more than {2 * WIDEST_HALO:,} cells. Lower `window` and `scales`, "
            "which are in metres, or use larger cells."
        )
    windows = recipe.window, recipe.scales, list(recipe.layers)
    loader.add_plan(IndustrialPlan, [IndustrialPlan(*windows, settings.areas, learned, OUTCOMES)])
    maps = [(x.id, layers.at(settings.fraction, x.year).id) for x in layers.series("industrial")]
    loader.add_plan(IndustrialMap, [*map(IndustrialMap._make, maps)])


def windows_for(settings: Industrial, grid: Grid) -> Windows:
    scales = settings.scales
    if scales is None:
        scales = tuple(float(f"{cells * square_side(grid):.3g}") for cells in SCALES)
    further = [x for x in dict.fromkeys(scales) if x != settings.window]
    return Windows(settings.window, further, settings.layers)


def block_metres(settings: Industrial, grid: Grid) -> float:
    """The side of a spatial block. One of a few cells would be no harder than a random split."""
    return settings.block or max(BLOCK_METRES, BLOCK_CELLS * square_side(grid))


def _add_model(loader: Loader, file: str) -> ClassifierCard:

    fit = ClassifierCard.of(Forest.from_bytes(loader.add_model("industrial", file)))
    cell = square_side(loader.grid)
    if not 1 / CELL_TOLERANCE <= cell / fit.cell_metres <= CELL_TOLERANCE:
        raise InputError(
            f"{file} learned from cells of {fit.cell_metres:,.0f} m, and this grid's are "
            f"{cell:,.0f} m. Use cells of about the same size."
        )
    return fit
