"""A compared map at one resolution, beside the reference and the cells that count."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from ecumene.common.progress import tracked
from ecumene.db.session import Session, TileReader
from ecumene.geo.coasts import coastal
from ecumene.geo.grid import Array, Grid, Tile, Window
from ecumene.study.workflows.compare import Compare
from ecumene.study.workflows.population import SAME_BORDER
from ecumene.workflows.compare.methods.privacy import are_too_few
from ecumene.workflows.compare.tables import Entry

PIECE = 512  # cells along each side of one task's part of a grid


class Rescaled(TileReader):
    """A map times its growth factor."""

    factor = 1.0

    def read(self, window: Window) -> Array:
        cells = super().read(window)
        cells *= self.factor
        return cells


class Zoned:
    """The cells of a grid whose centre is in a zone of some levels. Without any, all of them."""

    def __init__(self, session: Session, grid_id: str, levels: tuple[str, ...]) -> None:
        self.key = f"{grid_id}: {', '.join(levels)}"
        self.session, self.grid_id, self.grid = session, grid_id, session.grids[grid_id]
        self.levels = {x: set(session.zone_tiles(x, grid_id, touched=True)) for x in levels}
        self.tiles = set().union(*self.levels.values()) if self.levels else set(self.grid.tiles())
        self._tile = lru_cache(1024)(self._read_tile)

    def read(self, window: Window, touched: bool = False) -> Array:
        """With `touched`, also the cells of which a zone holds only another part."""
        if not self.levels:
            return self.grid.inside(window)
        return self.grid.paste(window, lambda tile: self._tile(tile, touched), False, bool)

    def _read_tile(self, tile: Tile, touched: bool) -> Array:
        cells = np.zeros((self.grid.tile_size,) * 2, bool)
        zones_in = self.session.touched_cells if touched else self.session.zone_cells
        for level, tiles in self.levels.items():
            if tile in tiles and not cells.all():
                cells |= zones_in(level, tile, self.grid_id)[1] >= 0
        return cells


class Piece(NamedTuple):
    estimate: Array
    reference: Array  # all 0 if there is none
    counted: Array  # in sums of squares, which drop what is nodata in both
    land: Array  # in densities and their distributions
    points: Array | None  # of a reference of households


@dataclass(frozen=True)
class View:
    map: str
    resolutions: tuple[str, ...]  # both, where the map's own cells are about 1 km or more
    estimate: TileReader
    reference: TileReader | None
    points: TileReader | None  # how many of the reference's households each cell holds
    zoned: Zoned
    uncounted: Zoned | None  # for a method's map, the levels that reach beyond it

    @property
    def grid(self) -> Grid:
        return self.estimate.grid

    @property
    def has_points(self) -> bool:
        """Only a raster has nodata: between features there is nobody."""
        return self.reference is not None and self.reference.fill == 0

    def region(self, window: Window, reference: Array) -> Array:
        """The cells of the zones and of their coasts, with any that holds reference points."""
        zoned, around = self.zoned.read(window), window.grown(1)
        touched = self.zoned.read(around, touched=True)
        if (touched[1:-1, 1:-1] & ~zoned).any():
            judge = self.estimate if self.has_points or not self.reference else self.reference
            zoned |= coastal(touched, judge.read(around))
        if not self.has_points:
            return zoned
        return zoned | (reference > 0) & ~(self.uncounted.read(window) if self.uncounted else zoned)

    def read(self, window: Window) -> Piece:
        estimate = self.estimate.read(window)
        reference = self.reference.read(window) if self.reference else np.zeros_like(estimate)
        region = self.region(window, reference)
        counted = region & ~(np.isnan(estimate) & np.isnan(reference))
        # Many maps store unsettled land as nodata, so where zones tell land from sea, they do.
        land = region if self.zoned.levels else counted
        return Piece(
            estimate, reference, counted, land, self.points.read(window) if self.points else None
        )

    def windows(self, doing: str) -> Iterator[Window]:
        """The parts of the grid that may hold a cell that counts."""
        tiles = self.zoned.tiles
        if self.reference and self.has_points:
            tiles = tiles | self.reference.stored
        across = PIECE // self.grid.tile_size
        side, grid = across * self.grid.tile_size, self.grid
        corners = sorted({(tile.y // across * side, tile.x // across * side) for tile in tiles})
        for row, col in tracked(corners, f"{doing} of {self.map}", len(corners)):
            yield Window(row, col, min(side, grid.height - row), min(side, grid.width - col))


def _points_beyond(points: TileReader, zoned: Zoned, wider: Zoned) -> Array:
    windows = (points.grid.window(tile) for tile in points.stored & wider.tiles)
    return np.sum([np.nansum(points.read(x)[wider.read(x) & ~zoned.read(x)]) for x in windows])


class Comparison:
    """The study's plan, and readers of what it names in the relations that are given."""

    def __init__(
        self, session: Session, layers: str, composite: str = "", blocks: str = ""
    ) -> None:
        assert session.study.compare
        self.session, self._layers, self._composite, self._blocks = (
            session,
            layers,
            composite,
            blocks,
        )
        self.settings: Compare = session.study.compare
        self.entries = {entry.map: entry for entry in session.plan(Entry)}
        self._zoned = lru_cache(None)(partial(Zoned, session))
        # Catchments reach over the sea, so they tell where the land is only if nothing else does.
        study = session.study
        self._levels = tuple(x for x in study.zones if x not in study.catchments) or (*study.zones,)
        query = "select distinct level from zones where beyond_source > %s and level = any(%s)"
        self._wider = tuple(sorted(x for (x,) in session.rows(query, SAME_BORDER, [*self._levels])))

    def zoned(self, grid_id: str) -> Zoned:
        return self._zoned(grid_id, self._levels)

    @property
    def has_homes(self) -> bool:
        return any(entry.points_id for entry in self.entries.values())

    def views(self) -> Iterator[View]:
        """Each map other than the reference, at each resolution."""
        for name, entry in self.entries.items():
            if entry.origin != "reference":
                yield self.view(name)
                if entry.step > 1:
                    yield self.view(name, in_blocks=True)

    def view(self, name: str, in_blocks: bool = False) -> View:
        return self.view_of(self.entries[name], in_blocks)

    def view_of(self, entry: Entry, in_blocks: bool = False) -> View:
        grid_id = entry.block_grid_id if in_blocks else entry.grid_id
        estimate = self.reader(entry.layer_id, grid_id, in_blocks)
        estimate.factor = entry.growth_factor
        reference, points = (
            self.reader(x, grid_id, in_blocks) if x else None
            for x in (entry.reference_id, entry.points_id)
        )
        both = () if entry.step > 1 else ("1km",)
        resolutions = ("1km",) if in_blocks else ("native", *both)
        zoned, uncounted = self.zoned(grid_id), None
        if entry.origin == "method" and self._wider:  # its map says nothing of their other land
            zoned = self._zoned(grid_id, tuple(x for x in self._levels if x not in self._wider))
            uncounted = self._zoned(grid_id, self._wider)
            if points and are_too_few(_points_beyond(points, zoned, uncounted)):
                uncounted = None  # or the totals of two maps would differ by those few
        return View(entry.map, resolutions, estimate, reference, points, zoned, uncounted)

    def reader(self, layer_id: str, grid_id: str, in_blocks: bool = False) -> Rescaled:
        layer = next((x for x in self.session.layers if x.id == layer_id), None)
        relation = self._layers if layer else self._composite
        return Rescaled(
            self.session.connection,
            self._blocks if in_blocks else relation,
            self.session.grids[grid_id],
            layer.fill if layer else 0,
            layer_id=layer_id,
        )
