"""Layers from files: read, checked and tiled onto a grid."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ecumene.catalogue import Layer
from ecumene.errors import InputError, listing
from ecumene.grid import STUDY_GRID, Array, Grid, Tile, Window, transformer
from ecumene.load.loader import Loader, Tiles
from ecumene.progress import say
from ecumene.readers import files
from ecumene.readers.features import is_table, read_features, read_points, repaired
from ecumene.readers.rasters import is_raster, open_raster
from ecumene.readers.tables import Table
from ecumene.regrid import scan
from ecumene.regrid.cells import regrid
from ecumene.regrid.shapes import fill_of, point_tiles, shape_tiles
from ecumene.study.layers import FileLayer


def load_layer(
    loader: Loader, name: str, spec: FileLayer, grid_id: str = STUDY_GRID, is_amount: bool = False
) -> None:
    """Load every band and year of a layer. An amount may not be negative."""
    bands = {
        f"{name}.{band}": spec.model_copy(update={"band": number, "bands": None})
        for band, number in (spec.bands or {}).items()
    }
    for year, path in files.series(loader.folder, spec.file).items():
        if is_raster(path):
            with open_raster(path, spec) as raster:
                paths, fill = raster.files, math.nan
        else:
            paths, fill = files.companions(path), fill_of(spec.kind)
        for band, band_spec in (bands or {name: spec}).items():
            loader.add_tiles(
                Layer(band, year, spec.kind, fill, "file", grid_id),
                loader.fingerprint(paths, band_spec, is_amount),
                partial(file_tiles, path, band_spec, loader.grids[grid_id], is_amount),
            )


def file_tiles(path: Path, spec: FileLayer, grid: Grid, is_amount: bool = False) -> Tiles:
    """The tiles of one band of one file."""
    reader = _raster_tiles if is_raster(path) else _feature_tiles
    found = False
    for tile in reader(path, spec, grid, is_amount):
        found = True
        yield tile
    if not found:
        raise InputError(
            f"{path.name} has no data where the study's grid lies. Check the file's CRS and extent."
        )


def _raster_tiles(
    path: Path, spec: FileLayer, grid: Grid, is_amount: bool
) -> Iterator[tuple[Tile, Array]]:
    if unfit := [key for key in ("value", "x", "y", "buffer", "layer") if getattr(spec, key)]:
        raise InputError(f"{path.name} is a raster, so `{unfit[0]}` does not apply")
    if any(isinstance(value, str) for value in spec.classes or ()):
        raise InputError(f"{path.name} is a raster, so its `classes` must be numbers")
    with open_raster(path, spec) as raster:
        band = raster.band(spec)

        def read(window: Window) -> Array:
            values = band.read(window)
            if spec.classes:
                chosen = np.isin(values, np.array(spec.classes, values.dtype))
                return np.where(np.isnan(values), values, chosen)
            return _checked(values, spec, is_amount, path)

        yield from regrid(band._replace(read=read), grid, spec.kind)


def _checked(values: Array, spec: FileLayer, is_amount: bool, path: Path) -> Array:
    """Values times the layer's `scale`, if they are within what its kind and use allow."""
    values = values * spec.scale if spec.scale else values
    low, high = (x.reduce(values, axis=None, initial=0) for x in (np.fmin, np.fmax))
    if max(-low, high) > 1e38:
        worst, rule = (low if -low > high else high), "values must be finite and below 1e38"
    elif low < 0 and (is_amount or spec.kind == "cover"):
        worst, rule = low, "a weight, count or cover cannot be negative"
    elif high > 1 + 1e-6 and spec.kind == "cover":
        worst, rule = high, "a cover runs from 0 to 1: use `scale: 0.01` for percent, or `classes`"
    else:
        return values
    worst /= spec.scale or 1
    raise InputError(
        f"{path.name} holds the value {worst:.10g}, but {rule}. "
        f"If it marks missing data, add `nodata: {worst:.10g}` to the layer."
    )


def _feature_tiles(path: Path, spec: FileLayer, grid: Grid, is_amount: bool) -> Tiles:
    if spec.band:
        raise InputError(f"{path.name} is not a raster, so it has no bands")
    if spec.value is None and (spec.classes or spec.kind not in ("extensive", "cover")):
        raise InputError(f"name the column of {path.name} to use in `value`")
    columns = [spec.value] if spec.value else []
    if is_table(path, spec) and not spec.buffer:
        table, x, y, crs = read_points(path, spec, columns)
        values = _values(table, spec, is_amount)
        keep = ~np.isnan(values)
        return point_tiles(*grid.to_cells(x[keep], y[keep], crs), values[keep], spec.kind, grid)
    table, shapes, crs = read_features(path, spec, columns)
    values = _values(table, spec, is_amount)
    if len(missing := table.frame.index[shapely.is_missing(shapes)]):
        say(f"These features of {path.name} have no shape, and are left out: {listing(missing)}")
    keep = ~np.isnan(values) & ~shapely.is_missing(shapes)
    if not keep.any():
        return _nothing(spec, grid)
    return shape_tiles(
        shapes_on(grid, shapes[keep], crs, spec.buffer), values[keep], spec.kind, grid
    )


def _nothing(spec: FileLayer, grid: Grid) -> Tiles:
    """A layer whose classes or values are all absent, as they may be in one year of a series."""
    say(f"No feature of {spec.file} has a usable `{spec.value}`")
    inside = grid.inside(grid.window(Tile(0, 0)))
    yield Tile(0, 0), np.where(inside, fill_of(spec.kind), np.nan)


def shapes_on(grid: Grid, shapes: Array, crs: CRS, buffer: float | None = None) -> Array:
    """Valid shapes in a grid's cell coordinates, first widened by `buffer` metres."""
    if buffer:
        lon, lat = transformer(grid.crs, CRS(4326)).transform(
            *grid.to_world(grid.width / 2, grid.height / 2)
        )
        local = CRS(proj="aeqd", lon_0=lon, lat_0=lat, datum="WGS84")
        moved = shapely.transform(shapes, transformer(crs, local).transform, interleaved=False)
        shapes, crs = shapely.buffer(repaired(moved)[0], buffer), local
    shapes = scan.in_cells(shapes, crs, grid)
    shapes[~np.isfinite(shapely.bounds(shapes)).all(axis=1)] = shapely.Point(-1, -1)
    return repaired(shapes)[0]


def _values(table: Table, spec: FileLayer, is_amount: bool) -> Array:
    """Each feature's value; NaN for one that is left out."""
    if spec.value is None:
        return np.full(len(table), spec.scale or 1.0)
    if spec.classes:
        texts = table.texts(spec.value)
        numbers = pd.to_numeric(texts, errors="coerce")
        chosen = np.isin(texts, [x for x in spec.classes if isinstance(x, str)])
        chosen |= np.isin(numbers, [x for x in spec.classes if not isinstance(x, str)])
        return np.where(chosen, 1, np.nan)
    if spec.kind == "cover":
        raise InputError("a cover of features takes `value` only together with `classes`")
    values = table.numbers(spec.value)
    values = np.where(values == spec.nodata, np.nan, values)
    if blank := np.isnan(values).sum():
        say(f"{blank:,} features of {table.path.name} have no `{spec.value}`, and are left out")
    return _checked(values, spec, is_amount, table.path)
