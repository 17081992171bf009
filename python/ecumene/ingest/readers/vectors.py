"""The vector files and attribute tables that GDAL reads, also within .zip and .gz."""

import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from ecumene.common.problems import InputError, counted, listing
from ecumene.common.progress import say
from ecumene.ingest.readers import files, parquet, tables
from ecumene.ingest.readers.batches import BATCH, Batch, Request, numbered, to_frame

PARQUET = parquet.SUFFIXES
JSON_LINES = (".geojsonl", ".geojsons", ".geojsonseq", ".ndjson", ".jsonl")
SUFFIXES = (
    ".shp",
    ".gpkg",
    ".geojson",
    ".json",
    ".fgb",
    ".gml",
    ".kml",
    ".tab",
    ".pbf",
    ".osm",
    ".gpx",
    ".kmz",
    ".mif",
    *JSON_LINES,
)


def is_for_gdal(path: Path) -> bool:
    if files.suffix(path) == ".zip":
        shapes = [x for x in files.members(path, SUFFIXES) if not x.endswith(".json")]
        return bool(shapes) or not files.members(path, tables.SUFFIXES)
    return files.suffix(path) not in tables.SUFFIXES or _is_json_lines(path)


def shape_layers(path: Path) -> list[str]:
    """The layers of a file that is no raster, if it stores shapes as such."""
    if files.suffix(path) in PARQUET:
        return [path.stem] * parquet.has_shapes(path)
    return [*vector_layers(path)] if is_for_gdal(path) and files.suffix(path) != ".dbf" else []


def _is_json_lines(path: Path) -> bool:
    """Whether a file that is named as a table holds GeoJSON, as Microsoft's footprints do."""
    return files.suffix(path) in tables.TEXT and files.head(path).lstrip(b"\x1e \n")[:2] == b'{"'


def vector_layers(path: Path, shapes: bool = True) -> dict[str, str]:
    """The layers in a file or archive, each with the name of its file for GDAL.

    With `shapes`, tables without any are left out.
    """
    import pyogrio

    inside = []
    if path.suffix.lower() == ".zip":
        inside = files.members(path, SUFFIXES) or files.members(path, [".dbf"])
    # Beside a shapefile, a .json is more likely its metadata.
    inside = [x for x in inside if PurePosixPath(x).suffix != ".json"] or inside
    whole = files.for_gdal(path)
    if "!" in whole and not whole.startswith("/vsi"):  # pyogrio would take it for an archive's
        whole = f"/vsisubfile/0,{whole}"
    with _explained(path):
        return {
            layer: name
            for name in [files.in_archive(path, x) for x in inside]
            or ["GeoJSONSeq:" * _is_json_lines(path) + whole]
            for layer, shape in pyogrio.list_layers(name)
            if shape or not shapes
        }


def batches(path: Path, request: Request) -> Iterator[Batch]:
    """The rows of a layer, or of several whose names are joined by `+`."""
    if not (layers := vector_layers(path, request.shapes)):
        raise InputError(f"{path.name} holds no shapes")
    key = "layer" if hasattr(request.form, "layer") else "sheet"
    named = request.key(key) or (next(iter(layers)) if len(layers) == 1 else "")
    chosen = [named] if named in layers else named.split("+")
    if not layers.keys() >= {*chosen}:
        raise InputError(f"{path.name} holds the layers {listing(layers)}; name one in `{key}`")
    for layer in chosen:
        with _explained(path):
            _require_whole(layers[layer], layer, (path.stat().st_size, path.stat().st_mtime_ns))
        yield from _batches(path, layers[layer], layer, request)


def parse_extract(name: str) -> None:
    """To find no point in an extract of OpenStreetMap, GDAL must parse every block."""
    import pyogrio.raw

    pyogrio.raw.read(name, layer="points", where="osm_id = ''", read_geometry=False)


@lru_cache
def _parse_once(name: str, _stamp: object) -> None:
    parse_extract(name)


def _require_whole(name: str, layer: str, stamp: object) -> None:
    """Raise GDAL's error for a file that is cut off, where its stream would only end early."""
    import pyogrio.raw

    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    if suffix in (".pbf", ".osm"):
        _parse_once(name, stamp)
    elif suffix in (".gml", ".tab", ".mif"):
        pyogrio.raw.read(name, layer=layer, where="1 = 0", read_geometry=False)
    elif suffix in (".shp", ".dbf"):
        last = max(pyogrio.read_info(name, layer=layer)["features"] - 1, 0)
        pyogrio.raw.read(name, layer=layer, skip_features=last, encoding="latin-1")
        # GDAL takes shapes that are cut off for none. The header gives the length, in words.
        is_plain = suffix == ".shp" and (path := Path(name)).is_file()
        if is_plain and 2 * int.from_bytes(files.head(path)[24:28]) > path.stat().st_size:
            raise OSError("it is shorter than its header says, so it was cut off")


def _batches(path: Path, name: str, layer: str, request: Request) -> Iterator[Batch]:
    import pyogrio

    encoding, before = request.form.encoding, 0
    with ExitStack() as stack:
        with _explained(path, encoding):
            if not encoding and name.lower().endswith((".shp", ".dbf")):
                # A shapefile that states its encoding comes as UTF-8, and others are taken to be.
                stated = pyogrio.read_info(name, layer=layer)["encoding"] == "UTF-8"
                encoding = None if stated else "UTF-8"
            meta, reader = stack.enter_context(
                pyogrio.open_arrow(
                    name,
                    layer=layer,
                    encoding=encoding,
                    datetime_as_string=True,
                    return_fids=path.suffix.lower() == ".gpkg",  # to a GIS, its key is a column
                    batch_size=BATCH,
                    use_pyarrow=True,
                )
            )
        shapes = meta["geometry_name"] or "wkb_geometry"
        while True:
            with _explained(path, request.form.encoding):
                rows = next(reader, None) or pa.RecordBatch.from_pylist([], reader.schema)
                rows.validate(full=True)
                rows = _with_tags(rows, request)
                columns = request.among([x for x in rows.schema.names if x != shapes])
            if before and not len(rows):
                return _check_lines(path, before, getattr(request.form, "skip_invalid", False))
            table = numbered(to_frame(rows.select(columns)), before, path.name, request.form)
            yield Batch(table, rows[shapes] if request.shapes else None, meta["crs"])
            if not (before := before + len(rows)):
                return


def _with_tags(rows: pa.RecordBatch, request: Request) -> pa.RecordBatch:
    """GDAL has columns for a few of OpenStreetMap's tags, and packs the others into one."""
    wanted = {*request.columns, *request.hoped_for} - {*rows.schema.names}
    for tag in sorted(wanted) if "other_tags" in rows.schema.names else ():
        found = pc.extract_regex(rows["other_tags"], f'"{re.escape(tag)}"=>"(?P<value>[^"]*)"')
        rows = rows.append_column(tag, pc.struct_field(found, "value"))
    return rows


def _check_lines(path: Path, rows: int, skip_invalid: bool) -> None:
    """GDAL passes over a broken line of GeoJSON, and over the end of a broken download."""
    if not (files.suffix(path) in JSON_LINES or _is_json_lines(path)):
        return
    if (lost := files.records(path) - rows) > 0:
        text = f"{counted(lost, 'line')} of {path.name} cannot be read as GeoJSON"
        if not skip_invalid:
            raise InputError(f"{text}. To leave such lines out, add `skip_invalid: true`.")
        say(f"{text}, and so are left out")


@contextmanager
def _explained(path: Path, encoding: str | None = None) -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        # GDAL warns of open rings and the like, which are repaired and reported by zone.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (UnicodeError, pa.ArrowInvalid):
        raise InputError(
            f"{path.name} is not {encoding or 'UTF-8'} text, or not in the encoding that it "
            "states. Set `encoding`, such as cp1252."
        ) from None
    except (DataSourceError, DataLayerError, OSError) as error:
        cause = str(error).split("; It might help")[0]
        raise InputError(f"cannot read {path.name} as a vector file or table: {cause}") from None
