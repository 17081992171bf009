"""The rows of the Python models: classes on the 1 km grid, then on the study's."""

from collections.abc import Callable

import numpy as np

from ecumene.common.problems import InputError
from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo.grid import Array, Window
from ecumene.geo.kinds import CATEGORICAL, COVER, Kind
from ecumene.geo.regrid import Raster, regrid
from ecumene.study.workflows.urbanisation import GRID
from ecumene.workflows.urbanisation.methods.classify import classify
from ecumene.workflows.urbanisation.tables import UrbanisationMap

KM2 = 1e6


def classified(session: Session, tiles: str) -> Rows:
    """Clusters may be of any size, so each year's 1 km grid is held whole."""
    grid, layers = session.grids[GRID], {layer.id: layer for layer in session.layers}
    covered = _on_kilometres(session, lambda window: session.grid.inside(window) * 1.0, COVER)

    def summed(layer_id: str, per: float = 1) -> Array:
        layer = layers[layer_id]
        read = session.reader(tiles, layer).read
        cells = _on_kilometres(session, read, layer.kind)
        return cells / per if layer.kind.is_count else cells

    for job in tracked(session.plan(UrbanisationMap), "Years classified"):
        people = summed(job.population_id)
        built = summed(job.built_id, KM2) if job.built_id else np.zeros_like(people)
        land = summed(job.land_id, KM2) if job.land_id else covered
        if land.max() < 1e-3 * covered.max():
            raise InputError(
                f"urbanisation.land_surface: no km² holds more than {land.max() * KM2:.3g} m² of "
                "land. Give the layer in m², or as a share with `kind: cover`."
            )
        # The part of a cell that is off the study's grid is taken to be as wet as the rest.
        levels = classify(people, built, land / np.where(covered > 0, covered, 1))
        wholes = [*(np.where(covered > 0, codes, np.nan) for codes in levels), people]
        for parts in zip(*map(grid.split, wholes), strict=True):
            tile, codes = parts[0]
            if not np.isnan(codes).all():
                yield (
                    job.year,
                    *tile,
                    *(session.raster(tile, cells, GRID) for _, cells in parts),
                )


def on_study_grid(session: Session, classes: str) -> Rows:
    grid = session.grids[GRID]
    for job in session.plan(UrbanisationMap):
        level_1 = f"(select year, tile_x, tile_y, level1 as rast from {classes}) as level_1"
        reader = TileReader(session.connection, level_1, grid, np.nan, year=job.year)
        for tile, codes in regrid(Raster.on(grid, reader.read), session.grid, CATEGORICAL):
            degrees = int(np.nanmin(codes)), int(np.nanmax(codes))
            yield job.year, *tile, session.raster(tile, codes), *degrees


def _on_kilometres(session: Session, read: Callable[[Window], Array], kind: Kind) -> Array:
    """A layer of the study's grid on the whole 1 km grid, with 0 for nodata."""
    grid = session.grids[GRID]
    tiles = dict(regrid(Raster.on(session.grid, read), grid, kind))
    return np.nan_to_num(grid.paste(grid.extent, tiles.get, 0, float))
