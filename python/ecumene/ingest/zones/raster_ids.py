"""Zones from a raster whose cells hold their ids."""

import numpy as np
import pandas as pd
import rasterio.features
import shapely
from affine import Affine

from ecumene.common.problems import InputError
from ecumene.geo import scan
from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.grid import Array
from ecumene.ingest.features import Features
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.sources import Source
from ecumene.ingest.tiling.values import MARKS
from ecumene.study.zones import ZoneLevel

SIDE = 2048  # cells that are outlined at once
LONGEST_EDGE = 16  # cells, so that the outlines bend with the cells in another CRS


def outlines(source: Source, level: ZoneLevel, column: str, most: int) -> Features:
    """One shape for each id, which is listed in `column`. More than `most` patches are refused."""
    ids, patches = [], []
    with source.raster(level) as raster:
        band = raster.band(None, level.nodata)
        for window in raster.extent.pieces(SIDE):
            cells = band.read(window)
            values, codes = np.unique(cells, return_inverse=True)
            _refuse(source, values[(values % 1 > 0) | (values < 0) | (values >= 2**53)])
            for patch, code in rasterio.features.shapes(
                codes.astype(np.int32),
                ~np.isnan(cells),
                transform=Affine.translation(window.col, window.row),
            ):
                ids.append(values[int(code)])
                patches.append(shapely.geometry.shape(patch))
            if len(ids) > most:
                raise InputError(f"{source.name} has over {most:,} patches, which is the limit")
    if not ids:
        raise InputError(f"{source.name} holds only nodata")
    names, owners = np.unique(ids, return_inverse=True)
    # A usual mark is an id like any other where the ids run up to it.
    _refuse(source, names[np.isin(names, MARKS) & (np.append(0, names[:-1]) < names / 2)])
    valid = shapely.make_valid(patches, method="structure")
    # In cell coordinates, patches from two windows meet exactly.
    shapes = np.array([shapely.union_all(valid[members]) for _, members in scan.groups(owners)])
    shapes = scan.moved(shapely.segmentize(shapes, LONGEST_EDGE), lambda *xy: band.transform @ xy)
    table = Table(pd.DataFrame({column: names}), source.name)
    return Features(
        table, cut_at_antimeridian(shapes) if band.crs.is_geographic else shapes, band.crs
    )


def _refuse(source: Source, odd: Array) -> None:
    if len(odd):
        raise InputError(
            f"{source.name} holds the value {odd[0]:.10g}, which is no id of a zone. "
            f"If it marks land outside the zones, add `nodata: {odd[0]:.10g}`."
        )
