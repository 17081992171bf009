"""A layer on its file's own cells, for results that the study's grid must not change."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from ecumene.geo.grid import STUDY_GRID, Grid
from ecumene.geo.kinds import CATEGORICAL, banded
from ecumene.geo.other_grids import is_coarser, under_zones
from ecumene.ingest.grids import check_size
from ecumene.ingest.layers import tiling_of
from ecumene.ingest.loader import Loader
from ecumene.ingest.sources import Source
from ecumene.ingest.speeds import with_speeds
from ecumene.ingest.tiling.base import Tiles
from ecumene.study.base import Use
from ecumene.study.catalogue import Layer
from ecumene.study.derived import ClassesOf
from ecumene.study.layers import FileLayer
from ecumene.study.references import layer_uses

OWN = ":own"  # starts the name of such a layer, as no user's name can
# Features have no cells. They are drawn on parts of the study's cells, as far as these allow.
MOST_PARTS, MOST_CELLS = 10, 16_000_000


class OwnCells(NamedTuple):
    layer: Layer
    with_people: Layer  # the same, or the study's if that has the finer cells
    zero_is_no_class: bool  # the file holds no zero, so its nodata was read as 0


def on_own_cells(loader: Loader, layer: Layer) -> OwnCells:
    """Load one band and year of a layer again, unless it lies on its own cells already."""
    study, breaks, values = loader.study, None, layer
    if isinstance(bands := study.layers.get(layer.name), ClassesOf) and layer.origin == "derived":
        # The bands of a file's own cells, since a mean of several may lie in a band that none does.
        breaks, values = bands.breaks, loader.layers.at(bands.classes_of, layer.year)
    name, _, band = values.name.partition(".")
    if not isinstance(spec := study.layers.get(name), FileLayer) or values.origin != "file":
        return OwnCells(layer, layer, False)
    spec = with_speeds(loader, spec)
    spec = spec.model_copy(update={"band": spec.bands[band], "bands": None}) if spec.bands else spec
    source, has_classes = loader.series(spec)[values.year], values.kind is CATEGORICAL
    grid_id = loader.shared_grid("own", _grid(loader, source, spec, values), has_people=True)
    if grid_id == STUDY_GRID and not has_classes:
        return OwnCells(layer, layer, False)

    use = layer_uses(study)[name] & ~Use.PLACING | (Use.SPARSE if has_classes else Use.NONE)
    grid, tiling = loader.grids[grid_id], tiling_of(source, spec, use)
    own = layer._replace(name=f"{OWN}.{layer.name}", origin="file", grid_id=grid_id)
    fingerprint = loader.fingerprint([source], spec, use, grid, breaks)
    is_sparse = has_classes and loader.store.finding(
        fingerprint, partial(tiling.holds_no_zero, grid)
    )
    # Features say where each class is, so the land between them is known to have none.
    fills_gaps = is_sparse and not tiling.is_raster
    own = own._replace(fill=0) if fills_gaps else own

    def tiles() -> Tiles:
        for tile, cells in tiling.tiles(grid):
            cells = np.nan_to_num(cells) if fills_gaps else cells
            yield tile, banded(cells, breaks) if breaks else cells

    if own not in loader.layers:
        loader.add_tiles(own, fingerprint, tiles)
    return OwnCells(own, layer if is_coarser(grid, loader.grid) else own, is_sparse and not breaks)


def _grid(loader: Loader, source: Source, spec: FileLayer, layer: Layer) -> Grid:
    study = loader.grid
    if not source.is_raster:
        if layer.kind.is_count or layer.kind.is_share:  # these keep their sums on any grid
            return study
        parts = int(np.clip(math.isqrt(MOST_CELLS // (study.width * study.height)), 1, MOST_PARTS))
        return replace(
            study,
            width=study.width * parts,
            height=study.height * parts,
            tile_size=min(study.tile_size * parts, 256),
            cell_width=study.cell_width / parts,
            cell_height=study.cell_height / parts,
        )
    with source.raster(spec) as raster:
        at, (_, _, height, width) = raster.transform, raster.extent
        if not (at.b or at.d or at.a < 0):
            whole = raster.grid(study.tile_size)
        elif layer.kind.is_count:
            return study
        else:  # at any angle, each of its cells holds a whole one that is a third as wide
            x, y = at @ np.meshgrid([0, width], [0, height])
            side = min(math.hypot(at.a, at.d), math.hypot(at.b, at.e)) / 3
            bounds = x.min(), y.min(), x.max(), y.max()
            whole = Grid.covering(bounds, raster.crs, side, study.tile_size)
    shapes = [shapely.box(0, 0, study.width, study.height)]
    shapes += (
        shapely.box(*shapely.total_bounds(loader.zones_on(x, STUDY_GRID))) for x in loader.zones
    )
    grid = under_zones(whole, study, tuple(shapely.total_bounds(shapes))) or study
    fix = (
        f"Its figures are those of the own cells of {source.name}, so resample that to larger ones."
    )
    check_size(grid.width, grid.height, grid.width * grid.height, grid.tile_size, fix)
    return grid
