"""What a Python model gets as `session`: its study, layers as arrays, and stored fits."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ecumene.db import wkb
from ecumene.db.connect import Connection, connect, scalar
from ecumene.db.fits import FitStore
from ecumene.db.plan_tables import plan_name
from ecumene.db.rows import stream_rows
from ecumene.geo.grid import STUDY_GRID, Array, Grid, Tile, Window
from ecumene.geo.kinds import KINDS
from ecumene.study.catalogue import Catalogue, Layer
from ecumene.study.schema import Study

if TYPE_CHECKING:
    import pandas as pd

    from ecumene.geo.window_gaps import Zoning
    from ecumene.ml.forest import Forest

PlanRow = TypeVar("PlanRow", bound=tuple[Any, ...])
Rows = Iterator[tuple[Any, ...]]  # what the body of a Python model gives


def read_grids(connection: Connection) -> dict[str, Grid]:
    rows = connection.execute(
        "select grid_id, wkt, west, north, cell_width, cell_height, width, height, tile_size, srid "
        "from grids"
    )
    return {grid_id: Grid(*fields) for grid_id, *fields in rows}


def read_frame(connection: Connection, query: Any, parameters: Any = None) -> pd.DataFrame:
    import pandas as pd

    cursor = connection.execute(query, parameters or None)
    names = [column.name for column in cursor.description or ()]
    return pd.DataFrame.from_records(cursor.fetchall(), columns=names, coerce_float=True)


def owners(zones: Sequence[tuple[Any, bytes, bytes]], size: int) -> Array:
    """For each cell of a tile, the position of the zone whose runs hold it, or -1.

    A zone is its id, and then its starts and lengths as `array_send` gives them.
    """
    if not zones:
        return np.full(size * size, -1, np.int32)
    _, *sent = zip(*zones, strict=True)
    (starts, counts), (lengths, _) = map(wkb.joined, sent)
    order = np.argsort(starts)
    edges = np.column_stack([starts, starts + lengths])[order].ravel()
    found = np.full(len(edges) + 1, -1, np.int32)
    found[1::2] = np.arange(len(zones)).repeat(counts)[order]
    return found.repeat(np.diff(edges, prepend=0, append=size * size))


class Session:
    """Queries may name the raw tables plainly, and models by what `dbt.ref` gives."""

    def __init__(
        self,
        connection: Connection,
        full_refresh: bool = False,
        url: str = "",
        stopping: Event | None = None,
    ) -> None:
        self.connection, self.fits, self._url = connection, FitStore(connection, full_refresh), url
        self.stopping = stopping or Event()  # set by Ctrl-C, for long models to heed

    @cached_property
    def study(self) -> Study:
        return Study.model_validate(scalar(self.connection, "select settings from study"))

    @cached_property
    def layers(self) -> Catalogue:
        query = "select layer, year, kind, fill, origin, grid_id from layers order by position"
        return Catalogue(
            Layer(name, year, KINDS[kind], *rest) for name, year, kind, *rest in self.rows(query)
        )

    @cached_property
    def grids(self) -> dict[str, Grid]:
        return read_grids(self.connection)

    @property
    def grid(self) -> Grid:
        return self.grids[STUDY_GRID]

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.connection.execute(query, parameters or None).fetchall()

    def frame(self, query: str, *parameters: object) -> pd.DataFrame:
        return read_frame(self.connection, query, parameters)

    def plan(self, table: type[PlanRow]) -> list[PlanRow]:
        """The rows that a workflow stored with `Loader.add_plan`."""
        rows = self.rows(f"select * from {plan_name(table)} order by position")
        return [table(*row[1:]) for row in rows]

    def counts(self, level: str, year: int) -> dict[str, float]:
        """A level's census in a year, by zone."""
        query = "select zone_id, population from census where (level, year) = (%s, %s)"
        return dict(self.rows(query, level, year))

    def applied_model(self, owner: str) -> bytes:
        """The model file that a workflow stored with `Loader.add_model`."""
        payload = self.payload("applied_models", owner=owner)
        assert payload is not None
        return payload

    def payload(self, relation: str, **key: object) -> bytes | None:
        """The model file in the row of a relation whose columns equal `key`, if it has one."""
        query = f"select payload from {relation} where {_matching(key)}"
        row = self.connection.execute(query, key, binary=True).fetchone()
        return bytes(row[0]) if row else None

    def forest(self, relation: str, **key: object) -> Forest:
        from ecumene.ml.forest import Forest

        return Forest.from_bytes(self.payload(relation, **key) or b"")

    @contextmanager
    def committed_fits(self) -> Iterator[FitStore]:
        """The fits on another connection, so that what is saved outlasts a model that fails."""
        with connect(self._url) as other:
            schema = scalar(self.connection, "select current_schema")
            yield FitStore(other, self.fits.refit, schema)

    def tiles(self, relation: str, **key: object) -> Iterator[tuple[Tile, Array]]:
        """Stream the tiles of a relation whose columns equal `key`, row by row."""
        query = (
            f"select tile_x, tile_y, st_asbinary(rast) from (select * from {relation} "
            f"where {_matching(key)} order by tile_y, tile_x offset 0) as chosen"
        )
        for x, y, data in stream_rows(self.connection, query, key):
            yield Tile(x, y), wkb.cells(data)

    def reader(self, tiles: str, layer: Layer) -> TileReader:
        """A reader of a layer in one of the `tiles_after_*` views."""
        return TileReader(
            self.connection, tiles, self.grids[layer.grid_id], layer.fill, layer_id=layer.id
        )

    def zone_cells(
        self, level: str, tile: Tile, grid_id: str = STUDY_GRID
    ) -> tuple[list[str], Array]:
        """The zones in a tile, and for each cell the position of the one with its centre, or -1."""
        size = self.grids[grid_id].tile_size
        query = (
            "select zone_id, array_send(starts), array_send(lengths) from zone_runs where zone_id "
            "is not null and (grid_id, level, tile_x, tile_y) = (%s, %s, %s, %s) order by zone_id"
        )
        rows = self.connection.execute(query, [grid_id, level, *tile], binary=True).fetchall()
        return [row[0] for row in rows], owners(rows, size).reshape(size, size)

    def touched_cells(self, level: str, tile: Tile, grid_id: str) -> tuple[list[str], Array]:
        """Like `zone_cells`, but a cell with its centre in no zone goes by the largest share."""
        ids, cells = self.zone_cells(level, tile, grid_id)
        if (cells >= 0).all():
            return ids, cells
        positions, most = (
            {zone: at for at, zone in enumerate(ids)},
            np.where(cells.ravel() < 0, 1e-6, 1),
        )
        for zone, edge_cells, shares in self.rows(
            "select zone_id, edge_cells, area_shares from zone_cover "
            "where (grid_id, level, tile_x, tile_y) = (%s, %s, %s, %s) order by zone_id",
            grid_id,
            level,
            *tile,
        ):
            if (wins := shares > most[edge_cells]).any():
                won = np.array(edge_cells)[wins]
                most[won], cells.flat[won] = (
                    np.array(shares)[wins],
                    positions.setdefault(zone, len(positions)),
                )
        return list(positions), cells

    def zone_tiles(
        self, level: str, grid_id: str = STUDY_GRID, touched: bool = False
    ) -> list[Tile]:
        """The tiles that hold a cell of any zone of a level, or that one touches, row by row."""
        rows = self.rows(
            "select distinct tile_y, tile_x from zone_runs "
            "where (%s or zone_id is not null) and (grid_id, level) = (%s, %s) order by 1, 2",
            touched,
            grid_id,
            level,
        )
        return [Tile(x, y) for y, x in rows]

    def zoning(self, level: str, grid_id: str = STUDY_GRID, touched: bool = False) -> Zoning:
        """Gives `zone_cells`, or `touched_cells`, for any window."""
        grid, zones_in = self.grids[grid_id], self.touched_cells if touched else self.zone_cells

        def read(window: Window) -> tuple[list[str], Array]:
            positions: dict[str, int] = {}

            def renumbered(tile: Tile) -> Array:
                ids, held = zones_in(level, tile, grid_id)
                return np.array([*(positions.setdefault(x, len(positions)) for x in ids), -1])[held]

            cells = grid.paste(window, renumbered, -1, np.int32)
            return list(positions), cells

        return read

    def raster(self, tile: Tile, cells: Array, grid_id: str = STUDY_GRID) -> bytes:
        """The value of a `raster` column."""
        return wkb.raster(self.grids[grid_id], tile, cells)


class TileReader:
    """Any window of one stored map, across tile edges. Cells off the grid are NaN."""

    KEPT = 128  # tiles held for the next window's halo

    def __init__(
        self, connection: Connection, relation: str, grid: Grid, fill: float, **key: object
    ) -> None:
        self.connection, self.grid, self.fill, self.key = connection, grid, fill, key
        self._from = f"from {relation} where {_matching(key)}"
        self._kept: OrderedDict[Tile, Array] = OrderedDict()
        rows = connection.execute(f"select tile_x, tile_y {self._from}", key)
        self.stored = {Tile(*row) for row in rows}

    def tile(self, tile: Tile, halo: int = 0) -> Array:
        return self.read(self.grid.window(tile).grown(halo))

    def whole(self) -> Array:
        return self.read(self.grid.extent)

    def distinct(self, most: int) -> list[float]:
        """The values that it holds, in order. The search ends once there are over `most`."""
        found: set[float] = set()
        for tile in self.stored:
            cells = self.tile(tile)
            if len(found := found | {*np.unique(cells[~np.isnan(cells)]).tolist()}) > most:
                break
        return sorted(found)

    def extremes(self) -> tuple[float, float]:
        """Its lowest and highest stored value; 0 for both if it has none."""
        ends = [f.reduce(self.tile(x), None) for x in self.stored for f in (np.fmin, np.fmax)]
        low, high = np.nan_to_num([f.reduce([*ends, np.nan]) for f in (np.fmin, np.fmax)])
        return float(low), float(high)

    def read(self, window: Window) -> Array:
        cells = self.grid.paste(window, self._fetch, self.fill)
        cells[~self.grid.inside(window)] = np.nan
        return cells

    def _fetch(self, tile: Tile) -> Array | None:
        if tile not in self.stored:
            return None
        if tile not in self._kept:
            query = f"select st_asbinary(rast) {self._from} and tile_x = %(x)s and tile_y = %(y)s"
            [(data,)] = self.connection.execute(query, self.key | tile._asdict(), binary=True)
            self._kept[tile] = wkb.cells(data)
            if len(self._kept) > self.KEPT:
                self._kept.popitem(last=False)
        self._kept.move_to_end(tile)
        return self._kept[tile]


def _matching(key: dict[str, object]) -> str:
    tests = (f"{name} is null" if v is None else f"{name} = %({name})s" for name, v in key.items())
    return " and ".join(tests) or "true"
