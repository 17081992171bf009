"""Layers from files: each band of each year, loaded unless it is unchanged."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ecumene.catalogue import Layer
from ecumene.errors import InputError, Problems
from ecumene.grid import STUDY_GRID
from ecumene.load.coverage import Coverage
from ecumene.load.loader import Loader, Tiles
from ecumene.load.tiles import file_tiles, inspect
from ecumene.readers import files
from ecumene.readers.rasters import is_raster, open_raster
from ecumene.regrid.shapes import fill_of
from ecumene.study.layers import FileLayer


def load_layer(
    loader: Loader,
    name: str,
    spec: FileLayer,
    grid_id: str = STUDY_GRID,
    is_amount: bool = False,
    coverage: Coverage | None = None,
) -> None:
    """Load every band and year of a layer. An amount may not be negative."""
    problems, grid = Problems(), loader.grids[grid_id]

    def tiles(fingerprint: str, path: Path, band: FileLayer) -> Tiles:
        found = file_tiles(path, band, grid, is_amount)
        return coverage.watched(fingerprint, path, band, found) if coverage else found

    for band, year, path, band_spec in _parts(loader, name, spec):
        layer = Layer(band, year, spec.kind, math.nan, "file", grid_id)
        try:
            if is_raster(path):
                with open_raster(path, spec) as raster:
                    paths = raster.files
            else:
                paths, layer = files.companions(path), layer._replace(fill=fill_of(spec.kind))
            fingerprint = loader.fingerprint(paths, band_spec, is_amount)
            loader.add_tiles(layer, fingerprint, partial(tiles, fingerprint, path, band_spec))
            if coverage:
                coverage.note(fingerprint, path, band_spec)
        except InputError as error:
            problems.add(*error.problems)
            # It stays in the catalogue, so that what uses it has nothing to add.
            if not any(x.id == layer.id for x in loader.layers):
                loader.layers.append(layer)
    if coverage:
        coverage.report(name)
    problems.raise_any()


def inspect_layer(loader: Loader, name: str, spec: FileLayer, is_amount: bool) -> None:
    """Check a layer's files as far as is possible without a grid."""
    for _, _, path, band_spec in _parts(loader, name, spec):
        with loader.problems.at(f"layers.{name}"):
            inspect(path, band_spec, is_amount)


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
