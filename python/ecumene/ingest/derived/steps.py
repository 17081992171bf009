"""The tiles of the derived layers that become possible after a stage."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from psycopg import sql

from ecumene.common.executor import map_tiles
from ecumene.common.progress import tracked
from ecumene.db.rows import insert_rows
from ecumene.db.session import Session, TileReader
from ecumene.geo.focal import disc_mean, distance
from ecumene.geo.grid import Array, Tile
from ecumene.geo.kinds import Kind, banded
from ecumene.geo.metres import cell_sides, halo_for
from ecumene.ingest.derived.beyond import Beyond
from ecumene.ingest.derived.plan import reach
from ecumene.ingest.derived.travel import speeds, travel_times
from ecumene.ingest.tiling.base import Tiles
from ecumene.study.catalogue import Layer
from ecumene.study.derived import (
    ClassesOf,
    DerivedLayer,
    DistanceTo,
    MeanOf,
    SpeedOf,
    TravelTimeTo,
    VolumeOf,
)

COLUMNS = {"layer_id": "text", "tile_x": "integer", "tile_y": "integer", "rast": "raster"}
HELD = "derived_so_far"  # a model cannot read its own rows, so those that it needs are kept here


def derived_tiles(
    session: Session, tiles: str, stage: str
) -> Iterator[tuple[str, int, int, bytes]]:
    """Rows of each layer in each of its years. They rest on `tiles`, or on each other."""
    specs = session.study.derived_after(stage)
    session.connection.execute(f"create temp table {HELD} (like {tiles}) on commit drop")
    session.connection.execute(f"create index on {HELD} (layer_id, tile_x, tile_y)")

    def reader(name: str, year: int | None) -> TileReader:
        return session.reader(HELD if name in specs else tiles, session.layers.at(name, year))

    for name, spec in specs.items():
        for layer in session.layers.series(name):
            year = getattr(spec, "year", None) or layer.year
            made = tiles_of(session, layer, spec, reader)
            if any(name in other.sources for other in specs.values()):
                rows = ((layer.id, *tile, session.raster(tile, cells)) for tile, cells in made)
                insert_rows(session.connection, sql.Identifier(HELD), COLUMNS, rows)
                made = session.tiles(HELD, layer_id=layer.id)
            is_sparse = isinstance(spec, VolumeOf)
            places = reader(spec.sources[0], year).stored if is_sparse else [*session.grid.tiles()]
            for tile, cells in tracked(made, f"Tiles of {layer.id}", len(places)):
                yield layer.id, *tile, session.raster(tile, cells)


def tiles_of(
    session: Session,
    layer: Layer,
    spec: DerivedLayer,
    reader: Callable[[str, int | None], TileReader],
) -> Tiles:
    year = getattr(spec, "year", None) or layer.year
    if isinstance(spec, SpeedOf):
        return speeds(session, layer)
    if isinstance(spec, TravelTimeTo):
        return travel_times(session, layer, spec, reader)
    first, *others = (reader(source, year) for source in spec.sources)
    if isinstance(spec, VolumeOf):
        return _volumes(first, *others)
    if isinstance(spec, ClassesOf):
        return _bands(first, spec, session.study.layers.get(spec.classes_of))
    beyond = Beyond(session, layer.name, spec, year) if isinstance(spec, DistanceTo) else None
    return _filtered(spec, first, session.layers.at(spec.sources[0]).kind, year, beyond)


def _bands(values: TileReader, spec: ClassesOf, source: object) -> Tiles:
    grid, is_time = values.grid, isinstance(source, TravelTimeTo)
    for tile in grid.tiles() if is_time else sorted(values.stored):
        cells = values.tile(tile)
        if is_time:  # those who can reach nothing belong with the farthest, and must not go missing
            cells[np.isnan(cells) & grid.inside(grid.window(tile))] = np.inf
        yield tile, banded(cells, spec.breaks)


def _volumes(fraction: TileReader, height: TileReader) -> Iterator[tuple[Tile, Array]]:
    grid = fraction.grid
    for tile in sorted(fraction.stored):
        share = fraction.tile(tile)
        volume = share * grid.cell_areas(grid.window(tile)) * height.tile(tile)
        yield tile, np.where(share == 0, 0, volume)  # open land needs no height


def _filtered(
    spec: DistanceTo | MeanOf,
    source: TileReader,
    kind: Kind,
    year: int | None,
    beyond: Beyond | None,
) -> Iterator[tuple[Tile, Array]]:
    grid = source.grid
    metres = reach(spec, grid)
    halo = max(halo_for(grid, metres), beyond.halo if beyond else 0)

    def surroundings(tile: Tile) -> Array:
        cells = kind.as_of(source.tile(tile, halo), year)
        if beyond:
            window = grid.window(tile).grown(halo)
            cells[np.isnan(cells) & grid.inside(window)] = 0  # many files mark absence as nodata
            beyond.mark(cells, window)
        return cells

    work = (
        partial(distance, limit=metres, halo=halo, signed=spec.signed)
        if isinstance(spec, DistanceTo)
        else partial(disc_mean, radius=metres, halo=halo)
    )
    tasks = ((tile, (surroundings(tile), cell_sides(grid, tile))) for tile in grid.tiles())
    for tile, cells in map_tiles(_apply, tasks, work):
        cells = np.where(grid.inside(grid.window(tile)), cells, np.nan)
        if not np.isnan(cells).all():
            yield tile, cells


def _apply(task: tuple[Array, Array], work: Callable[[Array, Array], Array]) -> Array:
    return work(*task)
