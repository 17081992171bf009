"""The loader, through which the core and each workflow put their data in the store."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import pandas as pd
from psycopg.types.json import Json

from ecumene.catalogue import Catalogue, Layer
from ecumene.database import wkb
from ecumene.errors import InputError, Problems
from ecumene.grid import STUDY_GRID, Array, Grid, Tile
from ecumene.load.store import Store
from ecumene.load.tiling import Tiles
from ecumene.progress import tracked
from ecumene.readers import files
from ecumene.study.schema import Study
from ecumene.version import code_version
from ecumene.zones.shapes import Zones


class Loader:
    def __init__(self, study: Study, folder: Path, store: Store) -> None:
        self.study, self.folder, self.store = study, folder, store
        self.problems = Problems()
        self.layers = Catalogue()
        self.grids: dict[str, Grid] = {}
        self.zones: dict[str, Zones] = {}
        self.zone_fingerprints: dict[str, str] = {}
        self.census: dict[str, pd.DataFrame] = {}  # zone_id, year, population, then any groups
        self.indexed: dict[str, set[str]] = {STUDY_GRID: set(study.zones)}
        self._inputs: dict[str, str] = {}
        self._placed: dict[tuple[str, str], Array] = {}

    @property
    def grid(self) -> Grid:
        return self.grids[STUDY_GRID]

    def path(self, file: str) -> Path:
        """Find a file that the study names, and record it among the inputs."""
        path = files.locate(self.folder, file)
        self.fingerprint(files.companions(path))
        return path

    def fingerprint(self, paths: Iterable[Path], *settings: object) -> str:
        """A digest of files' contents and of settings. The files are recorded as inputs."""
        sums = {os.path.relpath(path, self.folder): files.checksum(path) for path in paths}
        self._inputs |= sums
        return hashlib.sha256(repr((code_version(), sums, settings)).encode()).hexdigest()

    def census_years(self, level: str) -> list[int]:
        if level not in self.census:
            raise InputError(f"the census of `{level}` could not be loaded")
        return sorted(map(int, self.census[level].year.unique()))

    def zones_on(self, level: str, grid_id: str, keep: bool = True) -> Array:
        """A level's shapes in a grid's cell coordinates. Being large, they go at last use."""
        if (level, grid_id) not in self._placed:
            self._placed[level, grid_id] = self.zones[level].on(self.grids[grid_id])
        return self._placed[level, grid_id] if keep else self._placed.pop((level, grid_id))

    def add_grid(self, grid_id: str, grid: Grid, levels: Iterable[str] = ()) -> None:
        """Add a grid, and have `levels` of zones indexed on it."""
        self.grids[grid_id] = replace(grid, srid=self.store.srid(grid.crs))
        self.indexed.setdefault(grid_id, set()).update(levels)

    def add_tiles(self, layer: Layer, fingerprint: str, tiles: Callable[[], Tiles]) -> None:
        """Add a layer. Its tiles are asked for only if the fingerprint or the grid has changed."""
        self.layers.append(layer)
        grid = self.grids[layer.grid_id]
        if self.store.renew(f"layer:{layer.id}", self.fingerprint([], fingerprint, grid)):
            shown = tracked(tiles(), f"Tiles of {layer.id}")
            self.store.insert("tiles", ((layer.id, *x, wkb.raster(grid, x, a)) for x, a in shown))

    def add_cell_areas(self, grid_id: str, tiles: Iterable[Tile]) -> None:
        grid = self.grids[grid_id]
        self.store.insert(
            "cell_areas",
            ((grid_id, *x, wkb.raster(grid, x, grid.cell_areas(grid.window(x)))) for x in tiles),
        )

    def add_records(self, name: str, records: Iterable[Any]) -> None:
        """Store a workflow's small table as JSON, for the `records` macro and `Session.records`."""
        self.store.insert("records", zip(itertools.repeat(name), itertools.count(), records))

    def finish(self) -> None:
        # What could not be loaded has a problem of its own, which says why.
        found = self.problems.found
        found[:] = [x for x in found if not x.endswith("could not be loaded")] or found
        self.problems.raise_any()
        settings = self.study.model_dump(mode="json", by_alias=True)
        self.store.insert("study", [(Json(settings), self._inputs)])
        self.store.insert("grids", ((name, *astuple(grid)) for name, grid in self.grids.items()))
        rows = (
            (x.id, x.name, x.year, x.kind.name, x.fill, x.origin, x.grid_id) for x in self.layers
        )
        self.store.insert("layers", ((*row, at) for at, row in enumerate(rows)))
        self.store.finish()
