"""Maps in blocks of cells, for pictures that have fewer pixels than the map has cells."""

import math
from collections import defaultdict
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from ecumene.db.session import TileReader, owners
from ecumene.geo.grid import Array, Grid, Tile, Window
from ecumene.outputs.results import Map, Results

# What a block holds of its known cells. `sample` is its north-west cell.
Fold = Literal["sum", "mean", "max", "sample"]
LEFT_OUT = 1e-4  # the share of a map's sum that may lie beyond each side of its main part

RUNS = """
select tile_x, tile_y, zone_id, array_send(starts), array_send(lengths) from group_runs
where zone_id is not null
"""
SHARES = """
select zone_id, array_agg(coalesce(share, 0) order by array_position(%s::text[], group_name))
from group_ledger where (method, year) = (%s, %s) group by zone_id order by zone_id
"""
MOVED = """
select tile_x, tile_y, cell, zone_id, people from group_parts
where (method, year) = (%s, %s) and cell is not null
"""


class GroupBlocks(NamedTuple):
    """Every group's map at once. A group has one share of the people throughout a source zone."""

    people: sparse.csr_array  # [block, source zone], with blocks numbered row by row
    shares: Array  # [source zone, group]
    grid: Grid  # of the blocks

    def of_group(self, position: int) -> Map:
        cells = np.maximum(self.people @ self.shares[:, position], 0)
        return Map(cells.astype(np.float32).reshape(self.grid.height, self.grid.width), self.grid)


def shrunk(cells: Array, step: int, fold: Fold) -> Array:
    """Blocks of `step` × `step` cells. One without a known cell is NaN."""
    if step == 1 or fold == "sample" or not cells.size:
        return cells[::step, ::step]
    if any(spare := [-x % step for x in cells.shape]):
        cells = np.pad(cells, [(0, x) for x in spare], constant_values=np.nan)

    def folded(values: Array, how: np.ufunc) -> Array:
        rows = how.reduce(values.reshape(-1, step, values.shape[1]), 1)
        return how.reduce(np.ascontiguousarray(rows.reshape(len(rows), -1, step).T), 0).T

    if fold == "max":
        return folded(cells, np.fmax)
    if not (unknown := np.isnan(cells)).any():
        return folded(cells, np.add) / (step**2 if fold == "mean" else 1)
    sums = folded(np.where(unknown, 0, cells), np.add)
    counts = folded((~unknown).astype(np.float32), np.add)
    return sums / np.where(counts > 0, counts if fold == "mean" else 1, np.float32("nan"))


def blocks(reader: TileReader, frame: Window, step: int, fold: Fold) -> Map:
    """A window of a stored map in blocks, read about a tile at a time."""
    grid = reader.grid.part(frame).in_blocks(step)
    cells = np.full((grid.height, grid.width), reader.fill, np.float32)
    for piece in frame.pieces(step * math.ceil(reader.grid.tile_size / step)):
        if reader.stored.intersection(reader.grid.tiles(piece)):
            part = shrunk(reader.read(piece), step, fold)
            row, col = (piece.row - frame.row) // step, (piece.col - frame.col) // step
            cells[row : row + part.shape[0], col : col + part.shape[1]] = part
    return Map(cells, grid)


def group_blocks(results: Results, method: str, year: int, step: int) -> GroupBlocks:
    """A method's people by block and source zone, from one reading of its map."""
    reader, execute = results.reader(method, year), results.connection.execute
    size, grid = reader.grid.tile_size, reader.grid.in_blocks(step)
    ids, shares = zip(*execute(SHARES, [results.study.groups, method, year]), strict=True)
    column = {zone: at for at, zone in enumerate(ids)}
    runs = defaultdict(list)
    for x, y, zone, starts, lengths in execute(RUNS, binary=True):
        if zone in column:
            runs[Tile(x, y)].append((column[zone], starts, lengths))

    def block_of(x: int, y: int, cell: Array) -> Array:
        return (y * size + cell // size) // step * grid.width + (x * size + cell % size) // step

    parts: list[tuple[Any, ...]] = [(np.zeros(0), np.zeros(0, int), np.zeros(0, int))]
    for tile in sorted(reader.stored & runs.keys()):
        people, owner = reader.tile(tile).ravel(), owners(runs[tile], size)
        [held] = np.nonzero((people > 0) & (owner >= 0))
        keys = block_of(*tile, held) * len(ids) + np.array([x[0] for x in runs[tile]])[owner[held]]
        # Neighbours in a row mostly share a key, and adding them first shortens the sort.
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        keys, inverse = np.unique(keys[firsts], return_inverse=True)
        sums = np.bincount(inverse, np.add.reduceat(people[held], firsts))
        parts.append((sums, *np.divmod(keys, len(ids))))
    # A zone too small for a cell has its people in a cell of another's.
    for x, y, cell, zone, moved in execute(MOVED, [method, year]):
        parts.append(([moved], [block_of(x, y, cell)], [column[zone]]))
    sums, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    matrix = sparse.csr_array((sums, (rows, columns)), (grid.height * grid.width, len(ids)))
    return GroupBlocks(matrix, np.array(shares), grid)


def main_window(sums: Array, step: int, grid: Grid) -> Window:
    """The box around nearly all of a map's sum, where a far-off islet would dwarf the rest.

    `sums` are the grid's blocks of `step` cells a side. The box is the whole grid unless that
    halves the area.
    """
    sums, spans = np.fmax(sums, 0), []
    for line, size in (sums.sum(1, float), grid.height), (sums.sum(0, float), grid.width):
        ends = line.sum() * np.array([LEFT_OUT, 1 - LEFT_OUT])
        first, last = step * np.searchsorted(line.cumsum(), ends)
        margin = (last - first) // 10 + 9 + step
        spans.append((int(max(first - margin, 0)), int(min(last + margin, size))))
    (top, bottom), (left, right) = spans
    box = Window(top, left, bottom - top, right - left)
    is_small = sums.any() and 2 * box.height * box.width < grid.height * grid.width
    return box if is_small else grid.extent


def per_km2(counts: Map) -> Map:
    return Map(counts.cells / counts.grid.cell_areas(counts.grid.extent) * 1e6, counts.grid)
