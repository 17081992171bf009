"""The reference, summed onto a grid. Its points are personal data, and go no further than here."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
import shapely
from pyproj import CRS

from ecumene.common.problems import InputError, counted
from ecumene.common.progress import say
from ecumene.geo import scan
from ecumene.geo.bands import Placed
from ecumene.geo.coasts import onto_land
from ecumene.geo.grid import Array, Grid, Tile, Window
from ecumene.geo.kinds import EXTENSIVE
from ecumene.geo.other_grids import around_study, is_coarser
from ecumene.ingest.layers import load_layer
from ecumene.ingest.loader import Loader
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.sources import Source
from ecumene.ingest.tiling.base import Tiles
from ecumene.ingest.tiling.drawing import Stored
from ecumene.ingest.tiling.feature_values import FeatureValues
from ecumene.ingest.tiling.features import FeatureTiling
from ecumene.ingest.tiling.rasters import RasterTiling
from ecumene.study.base import Use
from ecumene.study.catalogue import Layer
from ecumene.study.layers import FileLayer
from ecumene.study.workflows.compare import Counts
from ecumene.workflows.compare.coastal_features import add_ashore
from ecumene.workflows.compare.methods.privacy import FEWEST_POINTS


def load_reference(loader: Loader, spec: Counts, grid_id: str) -> str:
    """Load the reference onto a grid, and return the layer's id."""
    name, source, layer = f"compare.reference.{grid_id}", loader.source(spec), spec.as_layer
    if holds_homes(loader, spec):
        _add_features(loader, name, spec, grid_id, _Homes)
    elif not source.is_raster:
        source.is_private = True
        add_ashore(loader, name, source, layer, grid_id)
    elif not _add_coarse(loader, name, source, layer, grid_id):
        load_layer(loader, name, layer, grid_id, Use.AMOUNT)
    return name


def holds_homes(loader: Loader, spec: Counts) -> bool:
    return not (spec.cell or loader.source(spec).is_raster)


def load_points(loader: Loader, spec: Counts, grid_id: str) -> str:
    """Load the count of inhabited reference points in each cell, and return the layer's id."""
    return _add_features(loader, f"compare.points.{grid_id}", spec, grid_id, _Points)


def _add_features(
    loader: Loader, name: str, spec: Counts, grid_id: str, tiling: "type[_Homes]"
) -> str:
    source, use = loader.source(spec), Use.NONE if tiling is _Points else Use.AMOUNT
    source.is_private = True
    tiles = partial(tiling(source, spec.as_layer, use, loader.grid).tiles, loader.grids[grid_id])
    fingerprint = loader.fingerprint([source], spec, loader.grid)
    loader.add_tiles(Layer(name, None, EXTENSIVE, 0, "file", grid_id), fingerprint, tiles)
    return name


class _People(FeatureValues):
    def finish(self, grid: Grid, some_skipped: bool) -> None:
        super().finish(grid, some_skipped)
        if self.positive < FEWEST_POINTS:
            raise InputError(
                f"{self.source.name} has only {self.positive} inhabited points, and figures of "
                f"fewer than {FEWEST_POINTS} would give away where they are. If its rows are the "
                "cells of a grid, give their side in `cell`."
            )


class _Inhabited(FeatureValues):
    def of(self, table: Table, stored: Stored, crs: CRS, grid: Grid) -> Array:
        return np.where(super().of(table, stored, crs, grid) > 0, 1.0, np.nan)


class _Homes(FeatureTiling):
    """Those on the study's grid, so that no two maps' totals differ by a few beyond it."""

    values_type: type[FeatureValues] = _People

    def __init__(self, source: Source, spec: FileLayer, use: Use, study: Grid) -> None:
        super().__init__(source, spec, use)
        self.study = study

    def windows(self, grid: Grid) -> Iterator[tuple[Window, Placed]]:
        found = super().windows(grid)
        return ((window, placed.take(self._on_study(placed, grid))) for window, placed in found)

    def _on_study(self, placed: Placed, grid: Grid) -> Array:
        left, top, right, bottom = placed.outlines.bounds()
        middles = grid.to_world((left + right) / 2, (top + bottom) / 2)
        x, y = self.study.to_cells(*middles, crs=grid.crs)
        return (x >= 0) & (x <= self.study.width) & (y >= 0) & (y <= self.study.height)

    def note_astray(self, placed: float) -> None:
        """Their people may be those of one home."""


class _Points(_Homes):
    values_type = _Inhabited

    def note_astray(self, placed: float) -> None:
        if astray := round(self.values.positive - placed):
            say(f"Left out {counted(astray, 'point')} of {self.name} off the study's grid")


def _add_coarse(loader: Loader, name: str, given: Source, spec: FileLayer, grid_id: str) -> bool:
    """Add a raster if its cells are coarser than the grid's, with its coast's people ashore."""
    grid, tiling = loader.grids[grid_id], RasterTiling(given, spec, Use.AMOUNT)
    with given.raster(spec) as raster:
        at = raster.transform
        if not loader.zones or at.b or at.d or at.a < 0 or at.e > 0:
            return False
        whole = raster.grid(grid.tile_size)
    source, _ = around_study(whole, grid, has_zones=True)
    if not is_coarser(source, grid):
        return False
    col, row = (
        round(x[0]) for x in whole.to_cells(np.array([source.west]), np.array([source.north]))
    )

    def tiles() -> Tiles:
        levels = [loader.zones_on(level, grid_id) for level in loader.zones]
        trees = [shapely.STRtree(shapes) for shapes in levels]

        @lru_cache(256)
        def land_tile(tile: Tile) -> Array:
            window, size = grid.window(tile), grid.tile_size
            box = shapely.box(*window.bounds)
            runs = (scan.centred(x.geometries[x.query(box)], window) for x in trees)
            return np.sum([x.total(size * size) for x in runs], 0).reshape(size, size) > 0.5

        with given.raster(spec) as raster:
            band = tiling.band(raster)

            def people(window: Window) -> Array:
                window = window._replace(row=window.row + row, col=window.col + col)
                cells, within = np.full(window[2:], np.nan), window.clipped(whole.extent)
                if within.height and within.width:
                    cells[window.overlap(whole.extent)] = band.read(within)
                return cells

            land = partial(grid.paste, cells_of=land_tile, fill=False, dtype=bool)
            yield from onto_land(source, people, grid, land)

    fingerprint = loader.fingerprint([given], spec, loader.zone_fingerprints)
    loader.add_tiles(Layer(name, None, EXTENSIVE, math.nan, "file", grid_id), fingerprint, tiles)
    return True
