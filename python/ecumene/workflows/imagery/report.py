"""The report's section on imagery: the map, the scores, example patches and the loss curves."""

import math

import numpy as np
import pandas as pd
import shapely
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ecumene.geo.grid import Array, Window
from ecumene.geo.scan import in_cells
from ecumene.ingest.zones.shapes import LONLAT
from ecumene.outputs.report import maps
from ecumene.outputs.report.figures import COLOURS, GREY, WIDTH, panels
from ecumene.outputs.report.section import Section
from ecumene.outputs.results import Map, Results
from ecumene.study.workflows.imagery import BOOSTED, MEAN
from ecumene.workflows.imagery.summary import origin

STRATA = ("high", "medium", "low")
SPLITS = {"train": COLOURS[4], "validation": COLOURS[1], "test": COLOURS[2]}
SCORES = {"r2": "R²", "rmse_pct": "RMSE, %", "bias_pct": "Bias, %", "cells": "Cells"}


def write(results: Results, section: Section) -> None:
    networks = results.query("select * from imagery_networks order by validation_rmse_pct, model")
    scores = results.query("select * from imagery_accuracy order by rmse_pct, model")
    chosen = networks[networks.is_chosen].iloc[0]
    _answer(section, origin(results), chosen.model, scores.set_index("model"))
    if "built_fraction" in set(results.maps()["map"]):
        cells, grid = maps.overview(results.reader("built_fraction"))
        shown = {"built_fraction": Map(100 * cells, grid)}
        figure, _ = maps.value_maps(shown, "built-up, %", Normalize(0, 100), "magma")
        section.figure(figure, "The share of each cell that is built on. White has no clear image.")
    if len(scores):
        _scores(results, section, scores)
        _patches(results, section)
        _examples(results, section, list(scores.model[_is_pictured(scores, networks)]))
    if chosen.steps:
        _training(results, section.appendix, networks)
    section.limit(
        "The built-up fraction is only as good as its labels, and is less sure on land, or in "
        "seasons, unlike theirs. Sand and bare rock can pass for roofs."
    )


def _is_pictured(scores: pd.DataFrame, networks: pd.DataFrame) -> pd.Series:
    """The members of a mean look much like it, so only the mean is shown."""
    return scores.is_chosen | ~scores.model.isin(networks.model)


def _answer(section: Section, source: str, chosen: str, scores: pd.DataFrame) -> None:
    sentence = f"The built-up fraction comes from {source}."
    if chosen not in scores.index:
        section.answer(sentence)
        section.limit("The built-up fraction was not tested here. Add `labels` to score it.")
        return
    own = scores.loc[chosen]
    sentence += f" On {own.cells:,} test cells its RMSE is {own.rmse_pct:.1f} percentage points"
    if pd.notna(own.r2):
        sentence += f" and its R² {own.r2:.2f}"
        if BOOSTED in scores.index:
            sentence += f", against {scores.r2[BOOSTED]:.2f} for boosted trees"
    if pd.notna(own.r2_100m):
        sentence += f". At 100 m its R² is {own.r2_100m:.2f}"
        if BOOSTED in scores.index:
            sentence += f", against {scores.r2_100m[BOOSTED]:.2f}"
    section.answer(sentence + ".")


def _scores(results: Results, section: Section, scores: pd.DataFrame) -> None:
    section.heading("Errors on the test cells")
    names = {"model": "Model"} | SCORES
    coarse = {"r2_100m": "R² at 100 m", "rmse_100m_pct": "RMSE at 100 m, %"}
    section.table(scores, "All test cells", {"R²": 3, "R² at 100 m": 3}, names | coarse)
    query = """
        select * from imagery_stratum_accuracy where stratum <> 'all'
        order by array_position(%s, stratum), rmse_pct, model
    """
    names = {"stratum": "Density", "built_pct": "Built, %"} | names
    section.table(
        results.query(query, list(STRATA)), "By the density of the patch", {"R²": 3}, names
    )


def _patches(results: Results, section: Section) -> None:
    labels, grid = maps.overview(results.reader("built_fraction_labels"))
    rows, cols = np.nonzero(~np.isnan(labels))  # labels often cover a small part of the image
    frame = Window(*map(int, (rows.min(), cols.min(), np.ptp(rows) + 1, np.ptp(cols) + 1)))
    labels, grid = labels[grid.extent.overlap(frame)], grid.part(frame)
    figure, axes = maps.map_panels(grid, ["Labels", "Patches"])
    picture = axes[0].imshow(
        100 * labels, "magma", Normalize(0, 100), aspect=axes[0].get_aspect(),
        extent=(0, grid.width, grid.height, 0),
    )  # fmt: skip
    figure.colorbar(picture, ax=axes[0], label="built-up, %", shrink=0.7)
    query = "select split, st_asbinary(geom) as wkb from imagery_patches order by cells"
    patches = results.query(query)
    shapes = in_cells(shapely.from_wkb(patches.wkb.to_numpy()), LONLAT, grid)
    outlines = [shapely.get_coordinates(shape) for shape in shapes]
    colours = list(patches.split.map(SPLITS))
    axes[1].add_collection(PolyCollection(outlines, facecolors=colours), autolim=False)
    keys = [Patch(color=x, label=split) for split, x in SPLITS.items() if x in colours]
    axes[1].legend(handles=keys, loc="center left", bbox_to_anchor=(1, 0.5))
    section.figure(figure, "The labels, and the part that most of each patch played.")


def _examples(results: Results, section: Section, models: list[str]) -> None:
    rows = results.query("select * from imagery_examples")
    strata = [stratum for stratum in STRATA if stratum in set(rows.stratum)]
    titles = ["image", "labels", *models]
    height = len(strata) * min(0.9 * WIDTH / len(titles), 2) + 0.4
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    axes = figure.subplots(len(strata), len(titles), squeeze=False)
    cells = {(x.stratum, x.kind, x.name): _square(x.cells) for x in rows.itertuples()}

    bands = list(rows.name[rows.kind == "band"].unique())
    colours = [band for band in ("red", "green", "blue") if band in bands]
    colours = colours if len(colours) == 3 else (bands * 3)[:3]
    images = np.ma.masked_invalid([[cells[x, "band", band] for band in colours] for x in strata])
    dark, bright = np.percentile(images.compressed(), [1, 99])
    images = Normalize(dark, bright, clip=True)(images) ** 0.7
    for stratum, image, row in zip(strata, images, axes, strict=True):
        row[0].imshow(np.moveaxis(image.filled(1), 0, -1))
        row[0].set_ylabel(f"{stratum} density")
        shown = [cells[stratum, "labels", "labels"], *(cells[stratum, "model", x] for x in models)]
        for panel, values in zip(row[1:], shown, strict=True):
            picture = panel.imshow(100 * values, "magma", Normalize(0, 100))
    for panel, title in zip(axes[0], titles, strict=True):
        panel.set_title(title)
    for panel in axes.flat:
        panel.set(xticks=[], yticks=[], frame_on=False)
    figure.colorbar(picture, ax=axes, label="built-up, %", shrink=0.7)
    grid = results.reader("built_fraction_labels").grid
    metres = images.shape[-1] * grid.cell_metres(grid.extent)[0]
    section.figure(figure, f"A test patch of each density, {metres:,.0f} m across.")


def _square(values: list[float]) -> Array:
    return np.reshape(values, (math.isqrt(len(values)), -1))


def _training(results: Results, section: Section, networks: pd.DataFrame) -> None:
    section.heading("Training the networks")
    losses = results.query("select * from imagery_losses order by step")
    members = networks[networks.model != MEAN]
    figure, axes = panels(len(members))
    for panel, network in zip(axes, members.itertuples(), strict=True):
        curve = losses[losses.model == network.model]
        panel.plot(curve.step, curve.train_loss, marker=".", label="training")
        panel.plot(curve.step, curve.validation_loss, marker=".", label="validation")
        panel.axvline(network.best_step, color=GREY, linewidth=0.8, label="best epoch")
        panel.set(title=network.model, xlabel="step", ylabel=f"{network.loss} loss")
        panel.set_ylim(0, 1.1 * losses[["train_loss", "validation_loss"]].max().max())
    axes[0].legend()
    section.figure(
        figure,
        "The losses before any last fit. Training batches favour built land, so their loss is "
        "usually the higher.",
    )
    names = {"model": "Network", "validation_rmse_pct": "Validation RMSE, %", "steps": "Steps"}
    names |= {"learning_rate": "Learning rate", "activation": "Activation"}
    names |= {"optimizer": "Optimizer", "loss": "Loss"}
    decimals = {"Validation RMSE, %": 2, "Learning rate": 4}
    section.table(networks, "The networks", decimals, names)
    query = "select * from imagery_search order by round desc, validation_rmse_pct"
    names = {"round": "Round"} | names
    section.table(
        results.query(query), "The search's trials, the last round first", decimals, names
    )
