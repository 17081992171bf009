"""Polygons, lines and points, from vector files, GeoParquet or tables of coordinates.

Points may be households, so no message shows a coordinate.
"""

import json
import warnings
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from pyproj import CRS

from ecumene.errors import InputError, listing
from ecumene.grid import Array
from ecumene.progress import say
from ecumene.readers import files, tables
from ecumene.readers.columns import Table, lacking
from ecumene.readers.crs import file_crs
from ecumene.readers.tables import read_parquet, read_table, to_frame
from ecumene.regrid.seam import cut_at_seam
from ecumene.study.sources import Source

PARQUET = (".parquet", ".geoparquet")
SUFFIXES = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".gml", ".kml", ".tab")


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
    table = read_table(_single(path), source, [source.x, source.y, *columns])
    if not len(table):
        raise InputError(f"{path.name} has no rows")
    degrees = not source.crs or CRS.from_user_input(source.crs).is_geographic
    x, y = (table.numbers(name, private=True, small=degrees) for name in (source.x, source.y))
    if len(blank := table.frame.index[np.isnan(x + y)]):
        raise InputError(
            f"{path.name} lacks coordinates in rows {listing(blank)}; fill or remove them"
        )
    if source.crs and degrees and 0 < (odd := (abs(x) > 361) | (abs(y) > 91)).mean() < 0.5:
        raise InputError(
            f"{path.name} has no longitude and latitude in rows {listing(table.frame.index[odd])}"
        )
    return Points(
        table, x, y, file_crs(path, None, source.crs, (x.min(), y.min(), x.max(), y.max()))
    )


def is_table(path: Path, source: Source) -> bool:
    return bool(source.x or source.y) or path.suffix.lower() in tables.SUFFIXES


def read_features(
    path: Path, source: Source, columns: list[str], most: int | None = None
) -> Features:
    """Read a file's shapes as they are stored, in two dimensions. More than `most` are refused."""
    if is_table(path, source):
        points = read_points(path, source, columns)
        return Features(points.table, shapely.points(points.x, points.y), points.crs)
    if _single(path).suffix.lower() in PARQUET:
        frame, wkb, stored_crs = _geoparquet(path)
    else:
        frame, wkb, stored_crs = _vector_file(path, source, most)
    if most and len(wkb) > most:
        raise InputError(f"{path.name} holds more than {most:,} features, which is the limit")
    table = Table(frame.set_axis(range(1, len(frame) + 1)), path, source)
    shapes = _parsed(wkb)
    shapes[shapely.is_empty(shapes) | np.isnan(shapely.bounds(shapes)).any(axis=1)] = None
    if shapely.is_missing(shapes).all():
        raise InputError(f"{path.name} holds no shapes")
    deep = shapely.has_z(shapes) | shapely.has_m(shapes)
    if deep.any():
        say(f"Dropped the heights from the 3D coordinates of {path.name}")
        shapes[deep] = shapely.force_2d(shapes[deep])
    crs = file_crs(path, stored_crs, source.crs, shapely.total_bounds(shapes))
    if missing := [name for name in columns if name not in table]:
        raise InputError(*(lacking(path, name, table.names) for name in missing))
    return Features(table, cut_at_seam(shapes) if crs.is_geographic else shapes, crs)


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


def vector_layers(path: Path) -> dict[str, str]:
    """The layers of shapes in a file or zip archive, each with the name of its file for GDAL."""
    import pyogrio
    from pyogrio.errors import DataSourceError

    inside = files.members(path, SUFFIXES) if path.suffix.lower() == ".zip" else []
    # Beside a shapefile, a .json is more likely its metadata.
    inside = [x for x in inside if PurePosixPath(x).suffix != ".json"] or inside
    try:
        return {
            layer: name
            for name in [files.in_archive(path, x) for x in inside] or [str(path.absolute())]
            for layer, shape in pyogrio.list_layers(name)
            if shape
        }
    except DataSourceError as error:
        cause = str(error).split("; It might help")[0]
        raise InputError(f"cannot read {path.name} as a vector file: {cause}") from None


def _parsed(wkb: Array) -> Array:
    """Shapes in the place of their WKB, which is freed as they take up memory."""
    shapes = np.require(wkb, object, "W")
    with np.errstate(invalid="ignore"):
        for part in np.array_split(shapes, 50):
            part[:] = shapely.from_wkb(part, on_invalid="fix")
    return shapes


def _single(path: Path) -> Path:
    if files.matches(path) != [path]:
        raise InputError(f"{path.name} has a wildcard, which joins only rasters; name one file")
    return path


def _vector_file(
    path: Path, source: Source, most: int | None
) -> tuple[pd.DataFrame, Array, object]:
    import pyogrio
    from pyogrio.errors import CRSError, DataLayerError, DataSourceError

    if not (layers := vector_layers(path)):
        raise InputError(f"{path.name} holds no shapes")
    layer = source.layer or (next(iter(layers)) if len(layers) == 1 else "")
    if layer not in layers:
        raise InputError(f"{path.name} holds the layers {listing(layers)}; name one in `layer`")
    name, encoding = layers[layer], source.encoding
    try:
        # GDAL warns of open rings and the like, which are repaired and reported by zone.
        with warnings.catch_warnings(action="ignore"):
            if not encoding and name.lower().endswith(".shp"):
                # A shapefile that states its encoding comes as UTF-8, and others are taken to be.
                stated = pyogrio.read_info(name, layer=layer)["encoding"] == "UTF-8"
                encoding = None if stated else "UTF-8"
            meta, table = pyogrio.raw.read_arrow(
                name,
                layer=layer,
                encoding=encoding,
                datetime_as_string=True,
                return_fids=path.suffix.lower() == ".gpkg",  # to a GIS, its key is a column
                max_features=most and most + 1,
            )
        table.validate(full=True)
    except (UnicodeError, pa.ArrowInvalid):
        raise InputError(
            f"{path.name} is not {source.encoding or 'UTF-8'} text, or not in the encoding that it "
            "states. Set `encoding`, such as cp1252."
        ) from None
    except (DataSourceError, DataLayerError, CRSError, OSError) as error:
        raise InputError(f"cannot read {path.name} as a vector file: {error}") from None
    column = meta["geometry_name"] or "wkb_geometry"
    return to_frame(table.drop_columns(column)), table[column].to_numpy(), meta["crs"]


def _geoparquet(path: Path) -> tuple[pd.DataFrame, Array, object]:
    table = read_parquet(path)
    if b"geo" not in (table.schema.metadata or {}):
        raise InputError(f"{path.name} has no geometry. For points, name the columns `x` and `y`.")
    geo = json.loads(table.schema.metadata[b"geo"])
    column = geo["primary_column"]
    about = geo["columns"][column]
    if about["encoding"] != "WKB":
        raise InputError(f"{path.name} stores shapes as {about['encoding']}; save them as WKB")
    return (
        to_frame(table.drop_columns(column)),
        table[column].to_numpy(),
        about.get("crs", "OGC:CRS84"),
    )
