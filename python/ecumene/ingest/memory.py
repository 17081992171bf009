"""Frames and rasters of the calling program, given as `data`."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import rasterio.shutil
import shapely
from rasterio.io import DatasetReaderBase

from ecumene.common.checksums import checksum
from ecumene.common.problems import InputError
from ecumene.ingest.readers import rasters
from ecumene.ingest.readers.batches import BATCH, Batch, Request, numbered
from ecumene.ingest.sources import Source
from ecumene.study.inputs import SpatialInput


class MemorySource(Source):
    """A DataFrame, a GeoDataFrame or an open rasterio dataset."""

    def __init__(self, content: Any, name: str) -> None:
        if not isinstance(content, pd.DataFrame | DatasetReaderBase):
            raise InputError(
                "`data` takes a DataFrame, a GeoDataFrame or an open rasterio dataset, in a study "
                "that is given as a dict. For a path, write `file`."
            )
        if isinstance(content, pd.DataFrame):  # a named index often holds the ids
            levels = [x for x in content.index.names if x is not None and x not in content.columns]
            content = content.reset_index(levels) if levels else content
        elif content.closed:
            raise InputError(f"{name} is closed. Keep it open until the study has run.")
        self.content, self.name = content, name

    @property
    def is_raster(self) -> bool:
        return not isinstance(self.content, pd.DataFrame)

    def checksums(self) -> dict[str, str]:
        """An open raster's files are named too, so that no export replaces them."""
        files = [x.absolute() for x in map(Path, self.content.files)] if self.is_raster else []
        return dict.fromkeys(
            [f"{self.name} {self._digest:.8}", *(str(x) for x in files if x.is_file())],
            self._digest,
        )

    def raster(self, spec: SpatialInput) -> AbstractContextManager[rasters.RasterFile]:
        return rasters.open_raster(self._copy, spec)

    def _batches(self, request: Request) -> Iterator[Batch]:
        if self.is_raster:
            raise InputError(f"{self.name} is a raster, and rows are needed here")
        frame, found = self.content, self._shape_columns
        active = getattr(frame, "active_geometry_name", None)
        choices = [active] if active and not request.key("geometry") else found
        column = request.spatial_column(choices, self.name) if request.shapes else None
        crs = getattr(frame[column], "crs", None) if column else None
        for start in range(0, len(frame) or 1, BATCH):
            rows = frame.iloc[start : start + BATCH]
            table = numbered(rows.drop(columns=found), start, self.name, request.form)
            wkb = pa.array(_wkb(rows[column]), pa.large_binary()) if column else None
            yield Batch(table, wkb, crs, len(frame))

    @cached_property
    def _shape_columns(self) -> list[str]:
        return [
            name
            for name, column in self.content.items()
            if column.dtype.name == "geometry"
            or (
                column.dtype == object and shapely.is_geometry(column.dropna().to_numpy()[:1]).any()
            )
        ]

    @cached_property
    def _digest(self) -> str:
        if self.is_raster:
            parts = [checksum(path) for path in rasters.raster_files(self._copy)]
            return hashlib.sha256("".join(parts).encode()).hexdigest()
        digest = hashlib.sha256()
        for name, column in self.content.items():
            digest.update(repr((name, column.dtype, getattr(column, "crs", None))).encode())
            if name in self._shape_columns:
                column = pd.Series(_wkb(column)).fillna(b"")
            elif column.dtype == object:  # which may hold lists
                column = column.map(repr)
            digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def _copy(self) -> Path:
        """The raster as a GeoTIFF, which lasts as long as this source."""
        self._folder = TemporaryDirectory(prefix="ecumene_")
        path = Path(self._folder.name, self.name)
        with rasterio.Env():
            rasterio.shutil.copy(self.content, path, driver="GTiff", tiled=True, bigtiff="if_safer")
        return path


def _wkb(column: pd.Series) -> Any:
    return shapely.to_wkb(column.to_numpy(object, na_value=None))
