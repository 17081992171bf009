"""Where data comes from. All that reads a study's data does so through a `Source`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

from ecumene.common.problems import InputError
from ecumene.ingest.readers import files, rasters, tables, vectors
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.readers.rasters import RasterFile
from ecumene.ingest.readers.vectors import StoredShapes
from ecumene.study.inputs import Input, SpatialInput, TableFormat


class Source(ABC):
    """Rows, features or raster windows, and a fingerprint of them."""

    name: str  # for messages
    is_private = False  # if so, no message quotes what it holds

    @property
    @abstractmethod
    def is_raster(self) -> bool: ...

    @property
    @abstractmethod
    def is_table(self) -> bool:
        """Whether it holds rows without shapes."""

    @abstractmethod
    def checksums(self) -> dict[str, str]:
        """A digest of each thing that it rests on, by the name that `runs.inputs` gives it."""

    @abstractmethod
    def rows(self, form: TableFormat, columns: list[str], hoped_for: Sequence[str] = ()) -> Table:
        """A table that must hold `columns`. Those `hoped_for` also help to find its header."""

    @abstractmethod
    def shapes(self, spec: SpatialInput, most: int | None = None) -> StoredShapes:
        """Features as they are stored. With `most`, it may stop after one more than that."""

    @abstractmethod
    def raster(self, spec: SpatialInput) -> AbstractContextManager[RasterFile]: ...


class FileSource(Source):
    """A file, or the raster tiles that a wildcard matches."""

    def __init__(self, path: Path, folder: Path | None = None) -> None:
        self.path, self.folder, self.name = path, folder or path.parent, path.name

    @cached_property
    def is_raster(self) -> bool:
        return rasters.is_raster(self.path)

    @property
    def is_table(self) -> bool:
        return self.path.suffix.lower() in tables.SUFFIXES

    @cached_property
    def files(self) -> list[Path]:
        """Every file on disk that it rests on."""
        return rasters.raster_files(self.path) if self.is_raster else files.companions(self.path)

    def checksums(self) -> dict[str, str]:
        return {os.path.relpath(path, self.folder): files.checksum(path) for path in self.files}

    def rows(self, form: TableFormat, columns: list[str], hoped_for: Sequence[str] = ()) -> Table:
        table = tables.read_table(self._single(), form, columns, hoped_for)
        table.is_private = self.is_private
        return table.requiring(columns)

    def shapes(self, spec: SpatialInput, most: int | None = None) -> StoredShapes:
        return vectors.read_shapes(self._single(), spec, most)

    def raster(self, spec: SpatialInput) -> AbstractContextManager[RasterFile]:
        return rasters.open_raster(self.path, spec)

    def _single(self) -> Path:
        if files.matches(self.path) != [self.path]:
            raise InputError(f"{self.name} has a wildcard, which joins only rasters; name one file")
        return self.path


def sources_of(spec: Input, folder: Path) -> dict[int | None, Source]:
    """The source of each year of a series; else the one source, under None."""
    assert spec.file
    return {
        year: FileSource(path, folder) for year, path in files.series(folder, spec.file).items()
    }
