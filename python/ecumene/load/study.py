"""The order of a load: zones, the grid, layers, then each workflow's own data."""

import graphlib
import math
from pathlib import Path

from ecumene.catalogue import EVERY_YEAR, Layer, latest
from ecumene.database.runs import Run
from ecumene.derived.plan import check_derived
from ecumene.errors import InputError, Problems
from ecumene.grid import STUDY_GRID
from ecumene.kinds import EXTENSIVE, INTENSIVE
from ecumene.load.coverage import Coverage
from ecumene.load.grids import check_cell, study_grid
from ecumene.load.layers import inspect_layer, load_layer
from ecumene.load.loader import Loader
from ecumene.load.store import DatabaseStore, Store
from ecumene.load.zones import index_levels, read_levels
from ecumene.readers.gdal import offline
from ecumene.study.base import Use, Workflow
from ecumene.study.layers import DerivedLayer, DistanceTo, FileLayer, VolumeOf
from ecumene.study.read import read_study
from ecumene.study.references import layer_uses
from ecumene.study.salvage import salvage
from ecumene.study.schema import OUTPUT_LAYERS, STAGES, Study


def check(study: Study, folder: Path) -> Loader:
    """Do all that a load does, and keep nothing."""
    return _load(Loader(study, folder, Store()))


def check_file(path: Path) -> Loader:
    """Check a study file. Its faults do not hide those in the files of its sound parts."""
    try:
        study = read_study(path)
    except InputError as error:
        rest, faults = salvage(path)
        problems = Problems()
        problems.add(*error.problems, *(f"{path}: {fault}" for fault in faults))
        if rest is None:
            raise InputError(*problems.found) from None
        loader = Loader(rest, path.parent, Store())
        loader.problems = problems
        return _load(loader)
    return check(study, path.parent)


def load(study: Study, path: Path, run: Run, everything: bool = False) -> None:
    """Load in one transaction: if anything is wrong, the last load stays whole."""
    with run.connection.transaction():
        loader = _load(Loader(study, path.parent, DatabaseStore(run.connection, everything)))
        run.connection.execute(
            "delete from fits where split_part(step, '.', 1) <> all(%s)", [_fit_owners(loader)]
        )
        run.note_inputs(path)


def _fit_owners(loader: Loader) -> list[str]:
    """What may keep a stored fit: the workflows, their layers, and learned methods by year."""
    study = loader.study
    methods = study.population.methods if study.population else {}
    learned = [x for x in loader.layers if x.origin == "method" and methods[x.name].is_learned]
    outputs = [name for name, workflow in OUTPUT_LAYERS.items() if workflow in study.workflows]
    return [*study.workflows, *outputs, *(f"{x.name}@{x.year}" for x in learned)]


def _load(loader: Loader) -> Loader:
    with offline():
        return _load_in_order(loader)


def _load_in_order(loader: Loader) -> Loader:
    study, problems = loader.study, loader.problems
    read_levels(loader)
    _add_study_grid(loader)
    _load_files(loader)
    if STUDY_GRID not in loader.grids:
        problems.raise_any()

    sources = {name: spec.sources for name, spec in study.layers.items()}
    in_order = list(graphlib.TopologicalSorter(sources).static_order())
    for stage in STAGES:
        if (workflow := study.workflows.get(stage)) and _has_its_zones(loader, workflow):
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


def _add_study_grid(loader: Loader) -> None:
    settings = loader.study.grid
    # A fault in the raster that the grid is like is that layer's, and is reported once.
    with loader.problems.at(f"layers.{settings.like}" if settings.like else "grid"):
        if settings.crs and settings.cell:
            check_cell(settings.crs, settings.cell)
        if settings.like or (settings.crs and loader.zones):
            loader.add_grid(STUDY_GRID, study_grid(loader))


def _load_files(loader: Loader) -> None:
    study, uses = loader.study, layer_uses(loader.study)
    has_grid = STUDY_GRID in loader.grids
    coverage = Coverage(loader) if has_grid and loader.zones else None
    # What distances are measured to, such as the sea, may well lie outside every zone.
    targets = {x.distance_to for x in study.layers.values() if isinstance(x, DistanceTo)}
    for name, spec in study.layers.items():
        if isinstance(spec, FileLayer):
            with loader.problems.at(f"layers.{name}"):
                if has_grid:
                    is_judged = uses[name] & (Use.AMOUNT | Use.PLACING) or name not in targets
                    judge = coverage if is_judged else None
                    load_layer(loader, name, spec, use=uses[name], coverage=judge)
                else:
                    inspect_layer(loader, name, spec, uses[name])
    if coverage:
        coverage.store()


def _has_its_zones(loader: Loader, workflow: Workflow) -> bool:
    return all(x.name in loader.zones for x in workflow.references() if x.to == "level")


def _declare_derived(loader: Loader, name: str, spec: DerivedLayer) -> None:
    """Enter a derived layer in the catalogue. `dbt run` computes its tiles."""
    years, population = loader.layers.shared_years(spec.sources), loader.study.population
    check_derived(spec, loader.layers, loader.grid)
    if isinstance(spec, DistanceTo) and spec.year:
        loader.layers.at(spec.distance_to, spec.year)
        years = [None]
    elif population and years == [None] and loader.layers.at(spec.sources[0]).kind.is_dated:
        # Each census sees the land that was built by its year, and none that came later.
        years = [*sorted(set(population.years or loader.census_years(population.source)))]
    for year in years:
        read_in = getattr(spec, "year", None) or year
        first, *_ = sources = [loader.layers.at(source, read_in) for source in spec.sources]
        as_of = latest((read_in or EVERY_YEAR) if x.kind.is_dated else x.as_of for x in sources)
        layer = Layer(name, year, INTENSIVE, math.nan, "derived", as_of=as_of)
        if isinstance(spec, VolumeOf):  # a building without a height is a gap too
            layer = layer._replace(
                kind=EXTENSIVE,
                fill=first.fill if first.has_gaps else 0,
                has_gaps=True,
                unknown_id=first.unknown_id,
            )
        elif not isinstance(spec, DistanceTo):
            layer = layer._replace(has_gaps=first.has_gaps)
        loader.layers.append(layer)
