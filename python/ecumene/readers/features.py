"""Polygons, lines and points, from vector files, GeoParquet or tables of coordinates."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ecumene.errors import InputError, listing
from ecumene.grid import Array
from ecumene.readers.crs import file_crs
from ecumene.readers.tables import Table, read_table
from ecumene.study.sources import Source


class Features(NamedTuple):
    table: Table
    shapes: Array  # None where a feature has no geometry
    crs: CRS


class Points(NamedTuple):
    table: Table
    x: Array
    y: Array
    crs: CRS


def read_points(path: Path, source: Source, columns: list[str]) -> Points:
    """Read a table with `x` and `y` columns."""
    if not (source.x and source.y):
        raise InputError(f"{path.name} is a table, so name its coordinate columns in `x` and `y`")
    table = read_table(path, source, [source.x, source.y, *columns])
    if not len(table):
        raise InputError(f"{path.name} has no rows")
    x, y = table.numbers(source.x), table.numbers(source.y)
    if len(blank := table.frame.index[np.isnan(x + y)]):
        raise InputError(f"{path.name} lacks coordinates in rows {listing(blank)}")
    return Points(
        table, x, y, file_crs(path, None, source.crs, (x.min(), y.min(), x.max(), y.max()))
    )


def is_table(path: Path, source: Source) -> bool:
    return bool(source.x or source.y) or path.suffix.lower() in (".csv", ".tsv", ".xlsx")


def read_features(path: Path, source: Source, columns: list[str]) -> Features:
    """Read a file's shapes as they are stored, in two dimensions."""
    if is_table(path, source):
        points = read_points(path, source, columns)
        return Features(points.table, shapely.points(points.x, points.y), points.crs)
    reader = _geoparquet if path.suffix.lower() in (".parquet", ".geoparquet") else _vector_file
    frame, wkb, stored_crs = reader(path, source)
    shapes = shapely.from_wkb(wkb, on_invalid="fix")
    shapes[shapely.is_empty(shapes)] = None
    if shapely.is_missing(shapes).all():
        raise InputError(f"{path.name} holds no shapes")
    deep = shapely.has_z(shapes)
    shapes[deep] = shapely.force_2d(shapes[deep])
    crs = file_crs(path, stored_crs, source.crs, shapely.total_bounds(shapes))
    return Features(Table(frame.set_axis(range(1, len(frame) + 1)), path), shapes, crs)


def repaired(shapes: Array) -> tuple[Array, Array]:
    """Valid shapes of one dimension each, with every lobe kept; and which needed repair."""
    broken = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    shapes = shapes.copy()
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=True)
    for at in np.flatnonzero(
        shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    ):
        parts = shapely.get_parts(shapes[at])
        dimensions = shapely.get_dimensions(parts)
        shapes[at] = shapely.union_all(parts[dimensions == dimensions.max(initial=0)])
    return shapes, broken


def _vector_file(path: Path, source: Source) -> tuple[pd.DataFrame, Array, object]:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        layers = [name for name, shape in pyogrio.list_layers(path) if shape]
        layer = source.layer or (layers[0] if len(layers) == 1 else None)
        if layer not in layers:
            raise InputError(f"{path.name} holds the layers {listing(layers)}; name one in `layer`")
        meta, _, wkb, fields = pyogrio.raw.read(
            path, layer=layer, encoding=source.encoding, datetime_as_string=True
        )
    except (DataSourceError, DataLayerError, UnicodeError) as error:
        raise InputError(f"cannot read {path.name} as a vector file: {error}") from None
    frame = pd.DataFrame(dict(zip(meta["fields"], fields, strict=True)), index=range(len(wkb)))
    return frame, wkb, meta["crs"]


def _geoparquet(path: Path, _source: Source) -> tuple[pd.DataFrame, Array, object]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(path)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path.name} as Parquet: {error}") from None
    if b"geo" not in (table.schema.metadata or {}):
        raise InputError(f"{path.name} has no geometry. For points, name the columns `x` and `y`.")
    geo = json.loads(table.schema.metadata[b"geo"])
    column = geo["primary_column"]
    about = geo["columns"][column]
    if about["encoding"] != "WKB":
        raise InputError(f"{path.name} stores shapes as {about['encoding']}; save them as WKB")
    frame = table.drop_columns(column).to_pandas(ignore_metadata=True)
    return frame, table[column].to_numpy(), about.get("crs", "OGC:CRS84")
