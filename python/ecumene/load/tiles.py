"""One band of one file: read, checked and tiled onto a grid."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from ecumene.errors import InputError, listing
from ecumene.grid import Array, Grid, Tile, Window
from ecumene.load.loader import Tiles
from ecumene.load.placing import shapes_on
from ecumene.progress import say
from ecumene.readers.columns import heading
from ecumene.readers.features import is_table, read_features, read_points
from ecumene.readers.rasters import RasterFile, is_nodata, is_raster, open_raster
from ecumene.readers.tables import Table
from ecumene.regrid.cells import Raster, regrid
from ecumene.regrid.shapes import fill_of, point_tiles, shape_tiles
from ecumene.study.layers import FileLayer
from ecumene.study.references import suggestion

LARGEST_CLASS = 2**24  # float32 holds whole numbers exactly up to here
MARKERS = (-999, -9999, -99999, -999999, -32767, -32768, 32767, 65535, 2**31, -(2**31), 2**32)
ASTRAY = 0.001  # a smaller share of a count may lie off the grid without a note

Placer = Callable[[Grid, Array, str], Tiles]  # tiles of the features whose value is not NaN


def file_tiles(path: Path, spec: FileLayer, grid: Grid, is_amount: bool = False) -> Tiles:
    """The tiles of one band of one file."""
    reader = _raster_tiles if is_raster(path) else _feature_tiles
    found = False
    for tile in reader(path, spec, grid, is_amount):
        found = True
        yield tile
    if not found:
        swapped = ", and that `x` and `y` are not swapped" if spec.x else ""
        raise InputError(
            f"{path.name} misses the zones: it has no data where the study's grid lies. "
            f"Check the file's CRS and extent{swapped}."
        )


def inspect(path: Path, spec: FileLayer, is_amount: bool) -> None:
    """Check what can be checked of a file while there is no grid."""
    if is_raster(path):
        with open_raster(path, spec) as raster:
            _band(raster, spec, is_amount)
    else:
        _values(_features(path, spec)[0], spec, is_amount)


def _raster_tiles(path: Path, spec: FileLayer, grid: Grid, is_amount: bool) -> Tiles:
    with open_raster(path, spec) as raster:
        yield from regrid(_band(raster, spec, is_amount), grid, spec.kind)


def _band(raster: RasterFile, spec: FileLayer, is_amount: bool) -> Raster:
    path = raster.path
    if unfit := [key for key in ("value", "x", "y", "buffer", "layer") if getattr(spec, key)]:
        raise InputError(f"{path.name} is a raster, so `{unfit[0]}` does not apply")
    classes = np.array(pd.to_numeric(spec.classes or [], errors="coerce"), float)
    if np.isnan(classes).any():
        raise InputError(f"{path.name} is a raster, so its `classes` must be numbers")
    band = raster.band(spec)

    def read(window: Window) -> Array:
        values = band.read(window)
        if spec.classes:
            return np.where(np.isnan(values), values, np.isin(values, classes.astype(values.dtype)))
        return _checked(values, spec, is_amount, path, lambda x: raster.stored(spec, x))

    return band._replace(read=read)


def _checked(
    values: Array,
    spec: FileLayer,
    is_amount: bool,
    path: Path,
    as_stored: Callable[[float], float] = float,
) -> Array:
    """Values times the layer's `scale`, if they are within what its kind and use allow."""
    scaled = values.astype(float) * spec.scale if spec.scale else values
    low, high = (float(x.reduce(scaled, axis=None, initial=0)) for x in (np.fmin, np.fmax))
    extreme, is_class = low if -low > high else high, spec.kind in ("categorical", "year_built")
    if abs(extreme) > 1e38:
        worst, rule = extreme, "values must be finite and below 1e38"
    elif low < 0 and (is_amount or spec.kind in ("cover", "year_built")):
        worst, rule = low, "a weight, count, cover or year cannot be negative"
    elif high > 1 + 1e-6 and spec.kind == "cover":
        worst, rule = high, "a cover runs from 0 to 1: use `scale: 0.01` for percent, or `classes`"
    elif high > 9999 and spec.kind == "year_built":
        worst, rule = high, "a year has four digits"
    elif is_class and abs(extreme) > LARGEST_CLASS:
        worst, rule = extreme, f"classes are numbered up to {LARGEST_CLASS:,}"
    elif is_class and (broken := abs(scaled - np.rint(scaled)) > 0).any():
        worst, rule = scaled[broken][0], "classes and years are whole: check the layer's `kind`"
    elif spec.nodata is None and _is_marker(extreme, scaled, spec.scale or 1):
        worst, rule = extreme, "that is a usual mark for missing data, and no other value is near"
    else:
        return scaled
    worst = as_stored(float(worst) / (spec.scale or 1))
    raise InputError(
        f"{path.name} holds the value {worst:.10g}, but {rule}. "
        f"If it marks missing data, add `nodata: {worst:.10g}` to the layer."
    )


def _is_marker(extreme: float, values: Array, scale: float) -> bool:
    if not np.isclose(extreme / scale, MARKERS, rtol=1e-7).any():
        return False
    return not ((values != extreme) & (values / extreme > 0.5)).any()


def _feature_tiles(path: Path, spec: FileLayer, grid: Grid, is_amount: bool) -> Tiles:
    table, place = _features(path, spec)
    values, found, placed = _values(table, spec, is_amount), False, 0.0
    is_count = is_amount and spec.kind == "extensive"
    for tile, cells in place(grid, values, spec.kind):
        found = True
        placed += np.nansum(cells, dtype=float) if is_count else 0
        yield tile, cells
    if found and is_count and (total := np.nansum(values)) - placed > ASTRAY * total:
        say(
            f"{total - placed:,.0f} of the {total:,.0f} in {path.name} lie off the grid, "
            "and are left out"
        )
    # A class may be absent in one year of a series. The file still has to lie on the grid.
    if not found and spec.value and any(True for _ in place(grid, np.ones(len(table)), "cover")):
        inside = grid.inside(grid.window(Tile(0, 0)))
        yield Tile(0, 0), np.where(inside, fill_of(spec.kind), np.nan).astype(np.float32)


def _features(path: Path, spec: FileLayer) -> tuple[Table, Placer]:
    if spec.band or spec.bands:
        raise InputError(f"{path.name} is not a raster, so it has no bands")
    if spec.value is None and (spec.classes or spec.kind not in ("extensive", "cover")):
        raise InputError(f"name the column of {path.name} to use in `value`")
    if spec.value and spec.kind == "cover" and not spec.classes:
        raise InputError("a cover of features takes `value` only together with `classes`")
    columns = [spec.value] if spec.value else []
    if is_table(path, spec) and not spec.buffer:
        table, x, y, crs = read_points(path, spec, columns)

        def place_points(grid: Grid, values: Array, kind: str) -> Tiles:
            keep = ~np.isnan(values)
            return point_tiles(*grid.to_cells(x[keep], y[keep], crs), values[keep], kind, grid)

        return table, place_points

    table, shapes, crs = read_features(path, spec, columns)
    if len(missing := table.frame.index[shapely.is_missing(shapes)]):
        say(f"These features of {path.name} have no shape, and are left out: {listing(missing)}")

    def place_shapes(grid: Grid, values: Array, kind: str) -> Tiles:
        keep = ~np.isnan(values) & ~shapely.is_missing(shapes)
        placed = shapes_on(grid, shapes[keep], crs, spec.buffer, clip=kind != "extensive")
        return shape_tiles(placed, values[keep], kind, grid)

    return table, place_shapes


def _values(table: Table, spec: FileLayer, is_amount: bool) -> Array:
    """Each feature's value; NaN for one that is left out."""
    if spec.value is None:
        return np.full(len(table), spec.scale or 1.0)
    if spec.classes:
        for absent in (x for x in spec.classes if not table.among(spec.value, [x]).any()):
            present = set(table.texts(spec.value)) - {""}
            name = f"{absent:g}" if isinstance(absent, float) else absent
            hint = suggestion(name, sorted(present))
            say(f"No feature of {table.path.name} has the class `{name}`. {hint}")
        chosen = table.among(spec.value, spec.classes)
        _note_spellings(table, spec.value, spec.classes, chosen)
        return np.where(chosen, 1, np.nan)
    try:
        values = table.numbers(spec.value)
    except InputError as error:
        if spec.kind != "categorical":
            raise
        raise InputError(f"{error}. For named classes, use `kind: cover` and `classes`.") from None
    if spec.nodata is not None:
        values[is_nodata(values, spec.nodata)] = np.nan
    if blank := np.isnan(values).sum():
        say(f"{blank:,} features of {table.path.name} have no `{spec.value}`, and are left out")
    return _checked(values, spec, is_amount, table.path)


def _note_spellings(table: Table, column: str, classes: list[float | str], chosen: Array) -> None:
    """Point out values that miss a class only by their letter case, spacing or a full stop."""
    wanted = {heading(x).rstrip(".") for x in classes if isinstance(x, str)}
    others = set(table.texts(column)[~chosen]) if wanted else set()
    if near := sorted(x for x in others if heading(x).rstrip(".") in wanted):
        say(
            f"`{column}` in {table.path.name} also holds {listing(f'`{x}`' for x in near)}, "
            "which is left out. If it is the same class, add it to `classes`."
        )
