"""For `check`: a load that keeps nothing, and a session on it that needs no database.

A workflow's `check.py` hands that session to the same code that refuses cells during a run. The
layers that it asks for are read from their files again.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ecumene.common.problems import Problems
from ecumene.common.progress import muted
from ecumene.db.session import PlanRow, Session, TileReader
from ecumene.db.store import Store
from ecumene.geo import scan
from ecumene.geo.grid import STUDY_GRID, Array, Grid, Tile
from ecumene.ingest.derived.steps import tiles_of
from ecumene.ingest.loader import Loader
from ecumene.ingest.packed_tiles import PackedTiles
from ecumene.ingest.tiling.base import Tiles
from ecumene.study.catalogue import Layer
from ecumene.study.derived import ClassesOf, DistanceTo, MeanOf, VolumeOf
from ecumene.study.schema import Study


class NotLoadedError(Exception):
    """A layer that is learned, or one of travel, was asked for."""


class DryLoader(Loader):
    def __init__(self, study: Study, folder: Path, problems: Problems) -> None:
        super().__init__(study, folder, Store())
        self.problems, self.readings = problems, dict[str, Callable[[], Tiles]]()

    def add_tiles(self, layer: Layer, fingerprint: str, tiles: Callable[[], Tiles]) -> None:
        self.readings[layer.id] = tiles
        super().add_tiles(layer, fingerprint, tiles)


class DrySession(Session):
    """It has the plan, the zones, and the layers that need no fit or search. It runs no SQL."""

    def __init__(self, loader: DryLoader) -> None:
        self.study, self.layers, self.grids = loader.study, loader.layers, loader.grids
        self._loader, self._readers = loader, dict[str, TileReader]()
        self._runs: dict[tuple[str, str], dict[Tile, scan.Spans]] = {}

    def plan(self, table: type[PlanRow]) -> list[PlanRow]:
        return self._loader.planned[table]

    def counts(self, level: str, year: int) -> dict[str, float]:
        census = self._loader.census[level]
        return dict(census[census.year == year].set_index("zone_id").population.items())

    def reader(self, tiles: str, layer: Layer) -> TileReader:
        if layer.id not in self._readers:
            with muted():
                cells = self._cells(layer)
                self._readers[layer.id] = _HeldTiles(self.grids[layer.grid_id], layer.fill, cells)
        return self._readers[layer.id]

    def _cells(self, layer: Layer) -> Tiles:
        if layer.id in self._loader.readings:
            return self._loader.readings[layer.id]()
        spec = self.study.layers.get(layer.name)
        if not isinstance(spec, ClassesOf | DistanceTo | MeanOf | VolumeOf):
            raise NotLoadedError
        return tiles_of(self, layer, spec, lambda *key: self.reader("", self.layers.at(*key)))

    def tiles(self, relation: str, **key: Any) -> Iterator[tuple[Tile, Array]]:
        for layer in (x for x in self.layers if x.id == key["layer_id"]):
            reader = self.reader(relation, layer)
            yield from ((tile, reader.tile(tile)) for tile in reader.stored)

    def zone_cells(
        self, level: str, tile: Tile, grid_id: str = STUDY_GRID
    ) -> tuple[list[str], Array]:
        size = self.grids[grid_id].tile_size
        if (runs := self._runs_of(level, grid_id).get(tile)) is None:
            return [], np.full((size, size), -1)
        zones, positions = np.unique(runs.owner, return_inverse=True)
        cells = runs._replace(share=positions + 1.0).total(size * size).round().astype(int) - 1
        return [*self._loader.zones[level].ids[zones]], cells.reshape(size, size)

    def zone_tiles(
        self, level: str, grid_id: str = STUDY_GRID, touched: bool = False
    ) -> list[Tile]:
        return sorted(self._runs_of(level, grid_id), key=lambda tile: tile[::-1])

    def _runs_of(self, level: str, grid_id: str) -> dict[Tile, scan.Spans]:
        if (level, grid_id) not in self._runs:
            grid, shapes = self.grids[grid_id], self._loader.zones_on(level, grid_id)
            self._runs[level, grid_id] = dict(scan.centred_by_tile(shapes, grid))
        return self._runs[level, grid_id]


class _HeldTiles(TileReader):
    def __init__(self, grid: Grid, fill: float, tiles: Tiles) -> None:
        self._packed = PackedTiles(grid, tiles)
        self.grid, self.fill, self.stored = grid, fill, self._packed.stored

    def _fetch(self, tile: Tile) -> Array | None:
        return self._packed.get(tile)
