"""What a folder holds: rasters, features and tables, with years and tiles joined."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import shapely
from pyproj import CRS

from ecumene.common.problems import Code, InputError
from ecumene.geo.grid import Array, Bounds, Grid
from ecumene.ingest.features import read_features
from ecumene.ingest.init import words
from ecumene.ingest.init.text import Guess, Keys, value_of
from ecumene.ingest.readers import files, rasters, tables, vectors
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.sources import FileSource
from ecumene.study.inputs import SpatialInput, TableFormat

MOST_FILES = 5000
DEPTH = 3  # folders below the one given
SAMPLE = 512  # cells a side
SUFFIXES = {*rasters.SUFFIXES, *vectors.SUFFIXES, *vectors.PARQUET, *tables.SUFFIXES, ".zip"}


class RasterFound(NamedTuple):
    name: str
    keys: Keys  # those that say how to read it
    first_year: int | None
    crs: CRS
    bounds: Bounds
    grid: Grid | None  # None if it is rotated
    bands: int
    sample: Array  # of the first band's cells with data
    has_nodata: bool


class FeaturesFound(NamedTuple):
    name: str
    keys: Keys
    first_year: int | None
    crs: CRS
    bounds: Bounds
    dimension: int
    table: Table


class TableFound(NamedTuple):
    keys: Keys
    table: Table


@dataclass
class Survey:
    folder: Path
    encoding: str | None
    rasters: list[RasterFound] = field(default_factory=list)
    features: list[FeaturesFound] = field(default_factory=list)
    tables: list[TableFound] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # why, by file

    @classmethod
    def of(cls, folder: Path, encoding: str | None = None) -> "Survey":
        found = cls(folder, encoding)
        unplaced = [x for x in _joined(folder, _listed(folder)) if not found._add(x, None)]
        known = [x.crs for group in (found.features, found.rasters) for x in group]
        guesses = [Guess("EPSG:4326", "the file states none, and its coordinates fit degrees")] + [
            Guess(":".join(code), "the file states none, so this is another file's")
            for crs in known
            if crs.is_projected and (code := crs.to_authority())
        ]
        for file in unplaced:
            any(found._add(file, crs) and file not in found.left_out for crs in guesses[:2])
        return found

    def _add(self, file: str, crs: Guess | None) -> bool:
        """Read a file, or note why it is left out. False if all that it lacks is a CRS."""
        keys = {"file": file} | ({"crs": crs} if crs else {})
        try:
            year, path = next(iter(files.series(self.folder, file).items()))
            name = PurePosixPath(file).stem
            if rasters.is_raster(path):
                self.rasters.append(_raster(name, keys, year, path))
            elif path.suffix.lower() in tables.SUFFIXES or _is_plain_parquet(path):
                self._add_table(name, keys, year, path)
            else:
                layers = [] if path.suffix.lower() in vectors.PARQUET else _layers(path)
                for layer in layers if len(layers) > 1 else [""]:
                    where = keys | ({"layer": layer} if layer else {})
                    self.features.append(_features(layer or name, where, year, path))
        except InputError as error:
            if not crs:
                self.left_out[file] = str(error.problems[0])
            return error.problems[0].code is not Code.NO_CRS
        self.left_out.pop(file, None)
        return True

    def _add_table(self, name: str, keys: Keys, year: int | None, path: Path) -> None:
        try:
            table = tables.read_table(path, TableFormat(), [])
        except InputError:
            if not self.encoding:
                raise
            keys = keys | {"encoding": self.encoding}
            table = tables.read_table(path, TableFormat(encoding=self.encoding), [])
        x, y = ([c for c in table.names if words.suggests(w, c)] for w in (words.X, words.Y))
        if x and y:
            self.features.append(_features(name, keys | {"x": x[0], "y": y[0]}, year, path))
        if not (x and y) or any(words.suggests(words.PEOPLE, c) for c in table.names):
            self.tables.append(TableFound({k: v for k, v in keys.items() if k != "crs"}, table))


def _listed(folder: Path) -> list[str]:
    found: list[str] = []
    for parent, folders, names in os.walk(folder):
        within = Path(parent).relative_to(folder)
        folders[:] = [x for x in folders if len(within.parts) < DEPTH and x[0] not in "._"]
        found += [
            (within / name).as_posix()
            for name in names
            if Path(name).suffix.lower() in SUFFIXES and not name.startswith((".", "~$"))
        ]
        if len(found) > MOST_FILES:
            raise InputError(f"{folder} holds over {MOST_FILES:,} data files; name a smaller one")
    return sorted(found)


def _joined(folder: Path, names: list[str]) -> Iterator[str]:
    """The files, with `{year}` for those that differ by year, and `*` for a raster's tiles."""
    series, tiles = defaultdict(list), defaultdict(list)
    for name in names:
        years = re.findall(words.YEAR_IN_NAME, name)
        series[name.replace(years[0], files.YEAR) if years else name].append(name)
    for pattern, members in series.items():
        if len(members) > 1:
            yield pattern
        elif (path := PurePosixPath(members[0])).suffix.lower() in (".tif", ".tiff"):
            tiles[str(path.with_stem(re.sub(r"\d+", "*", path.stem)))].append(members[0])
        else:
            yield members[0]
    for pattern, members in tiles.items():
        yield from [pattern] if _are_tiles(folder, pattern, members) else members


def _are_tiles(folder: Path, pattern: str, members: list[str]) -> bool:
    if len(members) < 2 or len(files.matches(folder / pattern)) != len(members):
        return False
    with suppress(InputError):
        boxes = []
        for path in folder / pattern, *(folder / x for x in members):
            with rasters.open_raster(path, SpatialInput(file=pattern)) as raster:
                boxes.append(shapely.box(*raster.bounds))
        return bool(shapely.union_all(boxes[1:]).area > 0.9 * shapely.area(boxes[1:]).sum())
    return False


def _source(keys: Keys) -> SpatialInput:
    return SpatialInput(**{key: value_of(entry) for key, entry in keys.items()})


def _raster(name: str, keys: Keys, year: int | None, path: Path) -> RasterFound:
    with rasters.open_raster(path, _source(keys)) as raster:
        grid = None
        with suppress(InputError):
            grid = raster.grid(256)
        about = raster.crs, raster.bounds, grid, raster.count, raster.sample(1, SAMPLE)
        return RasterFound(name, keys, year, *about, raster.first.nodata is not None)


def _features(name: str, keys: Keys, year: int | None, path: Path) -> FeaturesFound:
    table, shapes, crs = read_features(FileSource(path), _source(keys), [])
    dimension = int(np.median(shapely.get_dimensions(shapes[~shapely.is_missing(shapes)])))
    return FeaturesFound(name, keys, year, crs, shapely.total_bounds(shapes), dimension, table)


def _layers(path: Path) -> list[str]:
    return list(vectors.vector_layers(path))


def _is_plain_parquet(path: Path) -> bool:
    is_parquet = path.suffix.lower() == ".parquet"
    return is_parquet and b"geo" not in (tables.read_parquet(path).schema.metadata or {})
