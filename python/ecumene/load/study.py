"""The order of a load: zones, the grid, layers, then each workflow's own data."""

import graphlib
import math
from pathlib import Path

from pyproj import CRS

from ecumene.catalogue import Layer
from ecumene.database.runs import Run
from ecumene.errors import InputError
from ecumene.grid import STUDY_GRID, Grid
from ecumene.load.layers import load_layer
from ecumene.load.loader import Loader
from ecumene.load.store import DatabaseStore, Store
from ecumene.load.zones import index_levels, read_levels
from ecumene.readers import files
from ecumene.readers.rasters import is_raster, open_raster
from ecumene.study.layers import DerivedLayer, DistanceTo, FileLayer, VolumeOf
from ecumene.study.references import amounts
from ecumene.study.schema import STAGES, Study
from ecumene.zones.shapes import bounds_in


def check(study: Study, folder: Path) -> Loader:
    """Do all that a load does, and keep nothing."""
    return _load(Loader(study, folder, Store()))


def load(study: Study, folder: Path, run: Run) -> None:
    """Load in one transaction: if anything is wrong, the last load stays whole."""
    with run.connection.transaction():
        _load(Loader(study, folder, DatabaseStore(run.connection)))
        run.note_inputs()


def _load(loader: Loader) -> Loader:
    study, problems = loader.study, loader.problems
    read_levels(loader)
    if study.grid.like or loader.zones:
        with problems.at("grid"):
            loader.add_grid(STUDY_GRID, _study_grid(loader))
    if STUDY_GRID not in loader.grids:
        problems.raise_any()

    never_negative = amounts(study)
    for name, spec in study.layers.items():
        if isinstance(spec, FileLayer):
            with problems.at(f"layers.{name}"):
                load_layer(loader, name, spec, is_amount=name in never_negative)
    sources = {name: spec.sources for name, spec in study.layers.items()}
    in_order = list(graphlib.TopologicalSorter(sources).static_order())
    for stage in STAGES:
        if workflow := study.workflows.get(stage):
            with problems.at(stage):
                workflow.load(loader)
        for name in in_order:
            derived = study.layers.get(name)
            if isinstance(derived, DerivedLayer) and study.stage_of(name) == stage:
                with problems.at(f"layers.{name}"):
                    _declare_derived(loader, name, derived)
    for grid_id in loader.grids:
        index_levels(loader, grid_id)
    loader.finish()
    return loader


def _study_grid(loader: Loader) -> Grid:
    settings = loader.study.grid
    if settings.crs and settings.cell:
        crs = CRS.from_user_input(settings.crs).to_2d()
        bounds = bounds_in(list(loader.zones.values()), crs)
        return Grid.covering(bounds, crs, settings.cell, settings.tile)
    spec = loader.study.layers[settings.like or ""]
    assert isinstance(spec, FileLayer)
    earliest = next(iter(files.series(loader.folder, spec.file).values()))
    if not is_raster(earliest):
        raise InputError(f"`like` needs a raster layer, and {earliest.name} is not a raster")
    with open_raster(earliest, spec) as raster:
        return raster.grid(settings.tile)


def _declare_derived(loader: Loader, name: str, spec: DerivedLayer) -> None:
    """Enter a derived layer in the catalogue. `dbt run` computes its tiles."""
    years = loader.layers.shared_years(spec.sources)
    if isinstance(spec, DistanceTo) and spec.year:
        loader.layers.at(spec.distance_to, spec.year)
        years = [None]
    kind, fill = ("extensive", 0.0) if isinstance(spec, VolumeOf) else ("intensive", math.nan)
    loader.layers.extend(Layer(name, year, kind, fill, "derived") for year in years)
