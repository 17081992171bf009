"""Layers from files: each band of each year, loaded unless it is unchanged."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ecumene.catalogue import Layer
from ecumene.errors import InputError, Problems, listing
from ecumene.grid import STUDY_GRID
from ecumene.kinds import KINDS
from ecumene.load.coverage import Coverage
from ecumene.load.feature_tiles import FeatureTiling
from ecumene.load.loader import Loader
from ecumene.load.raster_tiles import RasterTiling
from ecumene.load.tiling import Tiling
from ecumene.progress import say
from ecumene.readers import files
from ecumene.readers.rasters import is_raster, open_raster
from ecumene.study.base import Use
from ecumene.study.layers import FileLayer
from ecumene.study.references import suggestion
from ecumene.study.sources import Source


def tiling_of(path: Path, spec: FileLayer, use: Use = Use.NONE) -> Tiling:
    return (RasterTiling if is_raster(path) else FeatureTiling)(path, spec, use)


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
    for band, year, path, band_spec in _parts(loader, name, spec):
        kind = KINDS[spec.kind]
        layer = Layer(band, year, kind, math.nan, "file", grid_id, as_of=year)
        try:
            tilings.append(tiling := tiling_of(path, band_spec, use))
            layer = layer if tiling.is_raster else layer._replace(fill=kind.fill)
            fingerprint = loader.fingerprint(files_of(path, spec), band_spec, use)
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


def files_of(path: Path, spec: Source) -> list[Path]:
    """Every file on disk that a source rests on."""
    if not is_raster(path):
        return files.companions(path)
    with open_raster(path, spec) as raster:
        return raster.files


def inspect_layer(loader: Loader, name: str, spec: FileLayer, use: Use) -> None:
    """Check a layer's files as far as is possible without a grid."""
    for _, _, path, band_spec in _parts(loader, name, spec):
        with loader.problems.at(f"layers.{name}"):
            tiling_of(path, band_spec, use).inspect()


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
) -> Iterator[tuple[str, int | None, Path, FileLayer]]:
    bands = {
        f"{name}.{band}": spec.model_copy(update={"band": number, "bands": None})
        for band, number in (spec.bands or {}).items()
    }
    for year, path in files.series(loader.folder, spec.file).items():
        for band, band_spec in (bands or {name: spec}).items():
            yield band, year, path, band_spec
