"""Layers from files: each band of each year, loaded unless it is unchanged."""

import math
from collections.abc import Iterator
from functools import partial

from ecumene.common.problems import InputError, Problems, listing, suggestion
from ecumene.common.progress import say
from ecumene.geo.grid import STUDY_GRID
from ecumene.geo.kinds import KINDS
from ecumene.ingest.coverage import Coverage
from ecumene.ingest.loader import Loader
from ecumene.ingest.sources import Source
from ecumene.ingest.tiling.base import Tiling
from ecumene.ingest.tiling.features import FeatureTiling
from ecumene.ingest.tiling.rasters import RasterTiling
from ecumene.study.base import Use
from ecumene.study.catalogue import Layer
from ecumene.study.derived import DistanceTo
from ecumene.study.layers import FileLayer
from ecumene.study.references import layer_uses


def tiling_of(source: Source, spec: FileLayer, use: Use = Use.NONE) -> Tiling:
    return (RasterTiling if source.is_raster else FeatureTiling)(source, spec, use)


def load_layer(
    loader: Loader,
    name: str,
    spec: FileLayer,
    grid_id: str = STUDY_GRID,
    use: Use = Use.NONE,
    coverage: Coverage | None = None,
) -> None:
    """Load every band and year of a layer. With `coverage`, judge each against the zones."""
    problems, grid, tilings = Problems(), loader.grids[grid_id], []
    for band, year, source, band_spec in _parts(loader, name, spec):
        kind = KINDS[spec.kind]
        layer = Layer(band, year, kind, math.nan, "file", grid_id, as_of=year)
        try:
            tilings.append(tiling := tiling_of(source, band_spec, use))
            layer = layer if tiling.is_raster else layer._replace(fill=kind.fill)
            fingerprint = loader.fingerprint([source], band_spec, use)
            if coverage:
                coverage.add(layer, fingerprint, tiling)
            else:
                loader.add_tiles(layer, fingerprint, partial(tiling.tiles, grid))
        except InputError as error:
            problems.add(*error.problems)
            # It stays in the catalogue, so that what uses it has nothing to add.
            if not any(x.id == layer.id for x in loader.layers):
                loader.layers.append(layer)
    if coverage:
        coverage.report(name)
    problems.raise_any()
    if spec.classes and all(tiling.was_read for tiling in tilings):
        _check_classes(spec.classes, tilings)


def inspect_layer(loader: Loader, name: str, spec: FileLayer, use: Use) -> None:
    """Check a layer's files as far as is possible without a grid."""
    for _, _, source, band_spec in _parts(loader, name, spec):
        with loader.problems.at(f"layers.{name}"):
            tiling_of(source, band_spec, use).inspect()


def _check_classes(classes: list[float | str], tilings: list[Tiling]) -> None:
    """A class may be absent in some years. If all are absent in all, the codes are wrong."""
    found = set().union(*(tiling.found_classes for tiling in tilings))
    seen = sorted(set().union(*(x.values_seen for x in tilings)), key=lambda x: (len(x), x))
    absent = [f"{x:.10g}" if isinstance(x, float) else x for x in classes if x not in found]
    what = f"{'cell' if tilings[0].is_raster else 'feature'} of {tilings[0].name}"
    if not found and Use.CLOUD not in tilings[0].use:
        raise InputError(
            f"no {what} has any of the `classes` {listing(absent)}. It holds {listing(seen, 50)}."
        )
    for name in absent:
        hint = f"It holds {listing(seen, 50)}." if tilings[0].is_raster else suggestion(name, seen)
        say(f"No {what} has the class `{name}`. {hint}")


def _parts(
    loader: Loader, name: str, spec: FileLayer
) -> Iterator[tuple[str, int | None, Source, FileLayer]]:
    bands = {
        f"{name}.{band}": spec.model_copy(update={"band": number, "bands": None})
        for band, number in (spec.bands or {}).items()
    }
    for year, source in loader.series(spec).items():
        for band, band_spec in (bands or {name: spec}).items():
            yield band, year, source, band_spec


def load_layers(loader: Loader) -> None:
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
