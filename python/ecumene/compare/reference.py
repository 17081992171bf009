"""The reference, summed onto a grid. Its points are personal data, and go no further than here."""

import math
import re
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import shapely

from ecumene.catalogue import Layer
from ecumene.compare.coasts import onto_land
from ecumene.compare.grids import around_study, is_coarser
from ecumene.compare.privacy import FEWEST_POINTS
from ecumene.compare.settings import GoldStandard
from ecumene.errors import InputError
from ecumene.grid import Array, Tile, Window
from ecumene.kinds import EXTENSIVE
from ecumene.load.feature_tiles import FeatureTiling
from ecumene.load.layers import files_of, load_layer
from ecumene.load.loader import Loader
from ecumene.load.raster_tiles import RasterTiling
from ecumene.load.tiling import Tiles
from ecumene.readers.columns import Table
from ecumene.readers.rasters import is_raster, open_raster
from ecumene.regrid import scan
from ecumene.study.base import Use
from ecumene.study.layers import FileLayer

# Readers never show a coordinate column. They do quote other cells, and list a file's columns,
# which without a header are its first row.
QUOTED_CELL = re.compile(r"""(['"]).*?\1 \((row [\d,]+)\)""")
FIRST_ROW = re.compile(r"The choices are (.*, )?-?\d.*", re.DOTALL)
COORDINATE = re.compile(r"-?\d+\.\d{3,}")


def load_reference(loader: Loader, spec: GoldStandard, grid_id: str) -> str:
    """Load the reference onto a grid, and return the layer's id."""
    name = f"compare.reference.{grid_id}"
    layer = FileLayer(kind="extensive", **spec.model_dump(exclude={"year"}))
    path = loader.path(spec.file)
    if is_raster(path):
        if not _add_coarse(loader, name, path, layer, grid_id):
            load_layer(loader, name, layer, grid_id, Use.AMOUNT)
        return name
    try:
        tiling = (
            _Homes(path, layer, Use.AMOUNT)
            if holds_homes(loader, spec)
            else FeatureTiling(path, layer, Use.AMOUNT)
        )
        fingerprint = loader.fingerprint(files_of(path, spec), layer)
        tiles = partial(tiling.tiles, loader.grids[grid_id])
        loader.add_tiles(Layer(name, None, EXTENSIVE, 0, "file", grid_id), fingerprint, tiles)
    except InputError as error:
        raise InputError(*map(without_rows, error.problems)) from None
    return name


def holds_homes(loader: Loader, spec: GoldStandard) -> bool:
    return not (spec.cell or is_raster(loader.path(spec.file)))


def load_points(loader: Loader, spec: GoldStandard, grid_id: str) -> str:
    """Load the count of inhabited reference points in each cell, and return the layer's id."""
    name, path = f"compare.points.{grid_id}", loader.path(spec.file)
    layer = FileLayer(kind="extensive", **spec.model_dump(exclude={"year"}))
    tiles = partial(_Points(path, layer).tiles, loader.grids[grid_id])
    fingerprint = loader.fingerprint(files_of(path, spec), layer)
    loader.add_tiles(Layer(name, None, EXTENSIVE, 0, "file", grid_id), fingerprint, tiles)
    return name


class _Homes(FeatureTiling):
    def _values(self, table: Table) -> Array:
        values = super()._values(table)
        if (count := (values > 0).sum()) < FEWEST_POINTS:
            raise InputError(
                f"{self.name} has only {count} inhabited points, and figures of fewer than "
                f"{FEWEST_POINTS} would give away where they are. If its rows are the cells of a "
                "grid, give their side in `cell`."
            )
        return values


class _Points(FeatureTiling):
    def _values(self, table: Table) -> Array:
        return np.where(super()._values(table) > 0, 1.0, np.nan)


def _add_coarse(loader: Loader, name: str, path: Path, spec: FileLayer, grid_id: str) -> bool:
    """Add a raster if its cells are coarser than the grid's, with its coast's people ashore."""
    grid, tiling = loader.grids[grid_id], RasterTiling(path, spec, Use.AMOUNT)
    with open_raster(path, spec) as raster:
        at = raster.mosaic.transform
        if not loader.zones or at.b or at.d or at.a < 0 or at.e > 0:
            return False
        whole, paths = raster.grid(grid.tile_size), raster.files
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
            top, left, size, _ = window = grid.window(tile)
            box = shapely.box(left, top, left + size, top + size)
            runs = (scan.centred(x.geometries[x.query(box)], window) for x in trees)
            return np.sum([x.total(size * size) for x in runs], 0).reshape(size, size) > 0.5

        with open_raster(path, spec) as raster:
            band = tiling.band(raster)

            def people(window: Window) -> Array:
                window = window._replace(row=window.row + row, col=window.col + col)
                cells, within = np.full(window[2:], np.nan), window.clipped(whole.extent)
                if within.height and within.width:
                    cells[window.overlap(whole.extent)] = band.read(within)
                return cells

            land = partial(grid.paste, cells_of=land_tile, fill=False, dtype=bool)
            yield from onto_land(source, people, grid, land)

    fingerprint = loader.fingerprint(paths, spec, loader.zone_fingerprints)
    loader.add_tiles(Layer(name, None, EXTENSIVE, math.nan, "file", grid_id), fingerprint, tiles)
    return True


def without_rows(message: str) -> str:
    """A reader's message, with row numbers in place of what the rows hold."""
    message = QUOTED_CELL.sub(r"what is in \2", message)
    message = FIRST_ROW.sub("Its first row must name the columns.", message)
    return COORDINATE.sub("…", message)
