"""Vector files and GeoParquet."""

import json
import warnings
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ecumene.common.problems import InputError, listing
from ecumene.geo.grid import Array
from ecumene.ingest.readers import files
from ecumene.ingest.readers.tables import read_parquet, to_frame
from ecumene.study.inputs import SpatialInput

PARQUET = (".parquet", ".geoparquet")
SUFFIXES = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".gml", ".kml", ".tab")


class StoredShapes(NamedTuple):
    columns: pd.DataFrame
    wkb: Array
    crs: object  # anything that pyproj reads, or None


def read_shapes(path: Path, source: SpatialInput, most: int | None) -> StoredShapes:
    is_parquet = path.suffix.lower() in PARQUET
    return StoredShapes(*(_geoparquet(path) if is_parquet else _vector_file(path, source, most)))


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


def _vector_file(
    path: Path, source: SpatialInput, most: int | None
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
