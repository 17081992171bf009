"""The layers that a speed is made of, each read onto the cells that travel runs on."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from ecumene.common.problems import InputError
from ecumene.common.progress import muted
from ecumene.geo import speeds
from ecumene.geo.banks import segments_in
from ecumene.geo.grid import TILE, Array, Grid, Tile, Window
from ecumene.geo.kinds import CATEGORICAL, INTENSIVE, SPEED
from ecumene.geo.rasterize import window_tiles
from ecumene.geo.regrid import Raster, footprint
from ecumene.geo.speeds import Lattice
from ecumene.geo.surface import window_on
from ecumene.ingest.features import feature_batches
from ecumene.ingest.layers import tiling_of
from ecumene.ingest.loader import Loader
from ecumene.ingest.packed_tiles import PackedTiles
from ecumene.ingest.readers.batches import Request
from ecumene.ingest.speeds import with_speeds
from ecumene.ingest.tiling.base import Tiles
from ecumene.ingest.tiling.features import FeatureTiling
from ecumene.ingest.tiling.rasters import RasterTiling
from ecumene.study.base import Use
from ecumene.study.layers import FileLayer
from ecumene.study.speeds import HIGHWAY_COLUMNS, HIGHWAYS, WORLDCOVER

OWN_SPEEDS = SPEED.name, INTENSIVE.name  # the kinds of layer that may hold km/h


class SpeedPart:
    """A layer of speeds as it was known in a year. Once it is `placed`, any window can be read."""

    def __init__(self, loader: Loader, name: str, year: int | None, by: str = "foot") -> None:
        spec = loader.study.layers[name]
        assert isinstance(spec, FileLayer)
        self._band: Raster | None = None
        self.name, self.by, self.use = name, by, Use.SPEED
        self.source = loader.series(spec)[loader.layers.at(name, year).year]
        self.spec = self._keys(with_speeds(loader, spec))
        self.tiling = tiling_of(self.source, self.spec, self.use)
        self.fingerprint = loader.fingerprint([self.source], self.spec)

    @cached_property
    def own_grid(self) -> Grid | None:
        """A raster's cells, unless they are rotated."""
        if not self.source.is_raster:
            return None
        with self.source.raster(self.spec) as raster:
            at = raster.transform
            return None if at.b or at.d or at.a < 0 else raster.grid(TILE)

    def place(self, lattice: Lattice) -> None:
        self.lattice = lattice

    def read(self, window: Window) -> Array:
        """NaN stands for nothing."""
        if isinstance(self.tiling, FeatureTiling):
            return self.lattice.grid.paste(window, self._packed.get, np.nan)
        if 0 in window.clipped(self._footprint)[2:]:
            return np.full((window.height, window.width), np.nan, np.float32)
        with self.opened():
            assert self._band
            return self._of_band(window, self._band)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Keep a raster open for all the windows that are read in this block."""
        if self._band or not isinstance(self.tiling, RasterTiling):
            yield
            return
        with self.source.raster(self.spec) as raster:
            self._band = self.tiling.band(raster)
            try:
                yield
            finally:
                self._band = None

    @property
    def drawn_tiles(self) -> set[Tile]:
        """The tiles that hold any of its features. A raster has none."""
        return set() if self.source.is_raster else self._packed.stored

    def segments(self, cells: Array) -> Iterator[Array]:
        """`banks.segments_in` of its features."""
        if isinstance(self.tiling, FeatureTiling):
            for window, placed in self.tiling.windows(self.lattice.grid):
                yield segments_in(placed.take(placed.values > 0).outlines, window, cells)

    def _keys(self, spec: FileLayer) -> FileLayer:
        """The keys with which its file is read for travel."""
        return spec

    def _of_band(self, window: Window, band: Raster) -> Array:
        is_own = self.own_grid is not None and self.own_grid == self.lattice.own
        return speeds.speeds_on(self.lattice, window, band, is_own)

    def _drawn(self, tiling: FeatureTiling) -> Tiles:
        return tiling.tiles(self.lattice.grid)

    @cached_property
    def _footprint(self) -> Window:
        with self.source.raster(self.spec) as raster:
            return footprint(raster.band(self.spec.band), self.lattice.grid)

    @cached_property
    def _packed(self) -> PackedTiles:
        assert isinstance(self.tiling, FeatureTiling)
        with muted():  # its notes were given when the layer was loaded
            return PackedTiles(self.lattice.grid, self._drawn(self.tiling))


class LandPart(SpeedPart):
    def _keys(self, spec: FileLayer) -> FileLayer:
        if spec.kind == CATEGORICAL.name:
            return spec.model_copy(update={"kind": SPEED.name, "speeds": WORLDCOVER})
        if spec.kind not in OWN_SPEEDS:
            raise InputError(
                f"`{self.name}` is {spec.kind}, but `land` needs `kind: speed`, or WorldCover's "
                "classes with `kind: categorical`"
            )
        return spec


class RoadPart(SpeedPart):
    def read(self, window: Window) -> Array:
        return abs(super().read(window))  # a road need not fill its cell

    def _keys(self, spec: FileLayer) -> FileLayer:
        if spec.kind in OWN_SPEEDS:
            return spec
        table = None
        if not self.source.is_raster:
            with muted():
                table = next(feature_batches(self.source, Request(spec))).table
        if not (column := next((x for x in HIGHWAY_COLUMNS if table and x in table), None)):
            raise InputError(
                f"`{self.name}` has no speeds, and {self.source.name} lacks OpenStreetMap's column "
                "`highway`. Give the layer `kind: speed`, with a `value` in km/h, or with a "
                "`value` of classes and their `speeds`."
            )
        self.use |= Use.USUAL_SPEEDS
        chosen = (
            {spec.value: [f"{x:.10g}" if isinstance(x, float) else x for x in spec.classes]}
            if spec.classes
            else {}
        )
        keys = {"kind": SPEED.name, "value": column, "speeds": HIGHWAYS[self.by]}
        unset = dict.fromkeys(["classes", "scale", "buffer", "min", "max"])
        return spec.model_copy(update={**keys, **unset, "where": spec.where | chosen})


class BarrierPart(SpeedPart):
    """Gives the share of each cell that is blocked, or at least whether that is all or a part."""

    _known: Window | None = None

    def go_on_beyond(self, study: Window) -> None:
        """Where its data ends at the study's edge or past it, take its barriers to go straight on.

        Otherwise people would walk around the end of a river that was only clipped there.
        """
        if not len(ends := self._ends()):
            return
        first, last, whole = ends.min(axis=0), ends.max(axis=0), self.lattice.grid.extent
        left, top = np.where(first <= study.bounds[:2], first, -1).tolist()
        right, bottom = np.where(
            last >= study.bounds[2:], last, np.add(whole.bounds[2:], 1)
        ).tolist()
        self._known = Window(top, left, bottom - top, right - left)

    def read(self, window: Window) -> Array:
        if not self._known:
            return super().read(window)
        left, top, right, bottom = self._known.bounds
        rows = np.clip(np.arange(window.height) + window.row, top, bottom - 1)
        cols = np.clip(np.arange(window.width) + window.col, left, right - 1)
        within = Window(int(rows[0]), int(cols[0]), int(np.ptp(rows)) + 1, int(np.ptp(cols)) + 1)
        return super().read(within)[np.ix_(rows - within.row, cols - within.col)]

    def _ends(self) -> Array:
        """Corners of cells, as [corner, 2], that span its data."""
        grid, ends = self.lattice.grid, list[Array]()
        if self.own_grid:
            window = window_on(self.own_grid.extent, self.own_grid, grid).grown(-1)
            return np.reshape(window.bounds, (2, 2))
        for tile in self.drawn_tiles:
            place = grid.window(tile)
            if len(cells := np.argwhere(self.read(place).T > 0) + np.array([place.col, place.row])):
                ends += cells.min(axis=0), cells.max(axis=0) + 1
        return np.array(ends)

    def _keys(self, spec: FileLayer) -> FileLayer:
        self.use = Use.NONE
        return spec

    def _of_band(self, window: Window, band: Raster) -> Array:
        def is_open(part: Window) -> Array:
            return np.where(band.read(part) > 0, np.float32(0), np.float32(1))

        passage = super()._of_band(window, band._replace(read=is_open))
        return np.select([passage == 0, passage < 0], [1, 0.5], 0)

    def _drawn(self, tiling: FeatureTiling) -> Tiles:
        grid = self.lattice.grid
        kept = ((window, x.take(x.values > 0)) for window, x in tiling.windows(grid))
        windows = ((window, x._replace(values=x.outlines.dimensions)) for window, x in kept)
        return window_tiles(windows, speeds.OBSTACLE, grid, tiling.reading.run)


class HeightPart(SpeedPart):
    def _keys(self, spec: FileLayer) -> FileLayer:
        if spec.kind != INTENSIVE.name or not self.source.is_raster:
            raise InputError(
                f"`elevation` needs a raster of heights in metres with `kind: intensive`, and "
                f"`{self.name}` is not one"
            )
        self.use = Use.NONE
        return spec

    def _of_band(self, window: Window, band: Raster) -> Array:
        return speeds.heights_on(self.lattice.grid, window, band)
