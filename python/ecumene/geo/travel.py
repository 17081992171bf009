"""Travel time over a grid of speeds, block by block.

Each block is searched on its own, and hands the times at its edge to its neighbours, until none
changes. That gives the times of one search over the whole grid, but a block fits the processor's
cache, and only the blocks that are reached are ever read or kept.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ecumene.common.executor import cores
from ecumene.geo import scan
from ecumene.geo.grid import Array, Grid, Tile, Window
from ecumene.geo.metres import cell_sides
from ecumene.geo.moves import moves_for, step_metres
from ecumene.geo.paths import MINUTES_A_METRE, shut_corners, spread

BLOCK = 256  # cells a side
KEPT = 1024  # blocks of ground, at 0.3 MB each, or 0.6 MB with heights
AT_ONCE = 8  # blocks. Their order settles ties, so this does not follow the number of cores.
ROUNDING = 1e-5  # of a limit, so that a journey of just so many minutes is within it

Reader = Callable[[Window], Array]


class Ground(NamedTuple):
    """A block with its halo."""

    pace: Array
    shut: Array  # `paths.shut_corners`, as packed bits
    heights: Array


class Arrivals(NamedTuple):
    """Some cells, each with its minutes and the position of its start."""

    cells: Array
    minutes: Array
    owners: Array


class _Running(NamedTuple):
    """A block with its halo, while it is searched."""

    minutes: Array
    owners: Array
    pace: Array
    changed: Future[Array]


class Terrain:
    """Speeds in km/h, and perhaps heights in metres, that are read as they are needed.

    A cell of 0 or NaN is a barrier. One with a negative speed is a shore: it can be left at that
    speed, but not crossed. The readers take windows within the grid.
    """

    def __init__(self, grid: Grid, speeds: Reader, heights: Reader | None = None) -> None:
        self.grid, self.speeds, self.heights = grid, speeds, heights
        self.blocks = replace(grid, tile_size=min(BLOCK, max(grid.width, grid.height, 16)))
        moves = moves_for(cell_sides(grid, grid.extent))
        self.halo, self._steps = moves.halo, moves.steps
        self.side = self.blocks.tile_size + 2 * self.halo
        self.inner = (slice(self.halo, -self.halo),) * 2
        numbered = {x: getattr(moves, x) @ [self.side, 1] for x in ("steps", "crossed", "corners")}
        self.moves = tuple(moves._replace(**numbered))
        inside = np.zeros((self.blocks.tile_size,) * 2, bool)
        self.is_halo = np.pad(inside, self.halo, constant_values=True).ravel()
        self.ground, self.metres = lru_cache(KEPT)(self._ground), cache(self._metres)

    def pace(self, window: Window) -> Array:
        """Minutes a metre in any window. They are infinite in barriers, and negative on shores."""
        return self.blocks.paste(window, lambda x: self.within(self.ground(x).pace), np.inf)

    def within(self, cells: Array) -> Array:
        """The cells of a block without their halo, as [row, column]."""
        return cells.reshape(self.side, self.side)[self.inner]

    def by_block(self, rows: Array, cols: Array) -> Iterator[tuple[Tile, Array, Array]]:
        """Each block with cells among these, their positions, and their numbers in the block."""
        size = self.blocks.tile_size
        across = math.ceil(self.grid.width / size)
        numbers = (rows % size + self.halo) * self.side + cols % size + self.halo
        for key, members in scan.groups(rows // size * across + cols // size):
            yield Tile(key % across, key // across), members, numbers[members]

    def _ground(self, block: Tile) -> Ground:
        window = self.blocks.window(block).grown(self.halo)
        speeds = self._read(self.speeds, window)
        pace = np.full(speeds.shape, np.inf, np.float32)
        np.divide(np.float32(MINUTES_A_METRE), speeds, out=pace, where=abs(speeds) > 1e-9)
        heights = self._read(self.heights, window) if self.heights else np.zeros(0, np.float32)
        return Ground(pace.ravel(), np.packbits(shut_corners(pace)), heights.ravel())

    def _metres(self, block_y: int) -> Array:
        window = self.blocks.window(Tile(0, block_y)).grown(self.halo)
        return step_metres(self._steps, cell_sides(self.grid, window))

    def _read(self, reader: Reader, window: Window) -> Array:
        cells = np.full((window.height, window.width), np.nan, np.float32)
        cells[window.overlap(self.grid.extent)] = reader(window.clipped(self.grid.extent))
        return cells


class Search:
    """The minutes from each cell to the quickest of some starts.

    `starts` are cells numbered row by row, of which -1 are left out. Of several in one cell, the
    first counts. The search ends at `limit` minutes, or once no time in `wanted` can fall.
    """

    def __init__(
        self, terrain: Terrain, starts: Array, limit: float = math.inf, wanted: Window | None = None
    ) -> None:
        self.terrain, self._limit = terrain, limit * (1 + ROUNDING)
        self._wanted = wanted or terrain.grid.extent
        self._short = np.min_scalar_type(-len(starts) - 1)  # the type in which owners are kept
        self._found: dict[Tile, Arrivals] = {}
        self._waiting: dict[Tile, list[Arrivals]] = defaultdict(list)
        self._queue: list[tuple[bool, float, int, int]] = []
        # Without a limit, the longest journey in each wanted block sets one for all the others.
        unbounded = terrain.blocks.tiles(self._wanted) if math.isinf(limit) else ()
        self._longest = dict.fromkeys(unbounded, math.inf)
        owners = np.flatnonzero(starts >= 0).astype(np.int32)
        rows, cols = np.divmod(starts[owners], terrain.grid.width)
        self._send(rows, cols, np.zeros(len(owners), np.float32), owners)
        self._running: dict[Tile, _Running] = {}
        with ThreadPoolExecutor(cores()) as pool:
            while self._queue or self._running:
                if self._must_wait():
                    self._finish(next(iter(self._running)))
                    continue
                is_outer, _, y, x = heapq.heappop(self._queue)
                if (block := Tile(x, y)) in self._waiting:
                    self._start(block, self._limit_for(is_outer), pool)

    def read(self, window: Window) -> tuple[Array, Array]:
        """A window's minutes, and the position of each cell's start. Unreached, inf and -1."""
        shape, blocks = (window.height, window.width), self.terrain.blocks
        minutes, owners = np.full(shape, np.inf, np.float32), np.full(shape, -1, np.int32)
        for block in self._found.keys() & set(blocks.tiles(window)):
            place = blocks.window(block)
            here, there = window.overlap(place), place.overlap(window)
            minutes[here], owners[here] = (self.terrain.within(x)[there] for x in self._held(block))
        return minutes, owners

    def reached(self) -> Iterator[Window]:
        """A window around the cells that were reached in each block."""
        for block, found in self._found.items():
            window = self.terrain.blocks.window(block)
            if len(found.cells):
                rows, cols = (x - self.terrain.halo for x in divmod(found.cells, self.terrain.side))
                top, left = window.row + rows.min(), window.col + cols.min()
                window = Window(top, left, np.ptp(rows) + 1, np.ptp(cols) + 1).clipped(window)
            yield window

    def _must_wait(self) -> bool:
        """Whether the oldest running block has to end before the next may start."""
        if not (self._running and self._queue):
            return bool(self._running)
        is_outer, _, y, x = self._queue[0]
        is_early = is_outer and math.isinf(self._limit_for(is_outer))  # the others may yet set one
        is_due_again = Tile(x, y) in self._running and Tile(x, y) in self._waiting
        return is_early or is_due_again or len(self._running) == AT_ONCE

    def _limit_for(self, is_outer: bool) -> float:
        return max(self._longest.values(), default=self._limit) if is_outer else self._limit

    def _start(self, block: Tile, limit: float, pool: ThreadPoolExecutor) -> None:
        terrain, (minutes, owners) = self.terrain, self._held(block)
        cells, times, starts = map(np.concatenate, zip(*self._waiting.pop(block), strict=True))
        order = np.flatnonzero((times < minutes[cells]) & (times <= limit))
        if not len(order):
            return
        order = order[np.argsort(times[order], kind="stable")]
        seeds, first = np.unique(cells[order], return_index=True)
        minutes[seeds], owners[seeds] = times[order[first]], starts[order[first]]
        (pace, shut, heights), layout = terrain.ground(block), (terrain.side, terrain.is_halo)
        ground = pace, np.unpackbits(shut), heights, terrain.metres(block.y)
        changed = pool.submit(spread, minutes, owners, seeds, ground, terrain.moves, layout, limit)
        self._running[block] = _Running(minutes, owners, pace, changed)

    def _finish(self, block: Tile) -> None:
        terrain, (minutes, owners, pace, spreading) = self.terrain, self._running.pop(block)
        changed = spreading.result()
        self._keep(block, minutes, owners)
        window = terrain.blocks.window(block).grown(terrain.halo)
        if block in self._longest:
            pace = pace.reshape(terrain.side, -1)
            at = window.overlap(self._wanted.clipped(terrain.blocks.window(block)))
            wanted = minutes.reshape(pace.shape)[at][np.isfinite(pace[at])]
            self._longest[block] = float(wanted.max(initial=0))
        rows, cols = np.divmod(changed, terrain.side)
        self._send(rows + window.row, cols + window.col, minutes[changed], owners[changed])

    def _send(self, rows: Array, cols: Array, minutes: Array, owners: Array) -> None:
        size, (left, top, right, bottom) = self.terrain.blocks.tile_size, self._wanted.bounds
        for block, members, cells in self.terrain.by_block(rows.astype(int), cols.astype(int)):
            self._waiting[block].append(Arrivals(cells, minutes[members], owners[members]))
            is_inner = left - size < block.x * size < right and top - size < block.y * size < bottom
            heapq.heappush(self._queue, (not is_inner, minutes[members].min(), block.y, block.x))

    def _keep(self, block: Tile, minutes: Array, owners: Array) -> None:
        """Of a block that is mostly unreached, only the reached cells are kept."""
        cells, owners = np.flatnonzero(owners >= 0).astype(np.int32), owners.astype(self._short)
        if 2 * len(cells) < len(owners):
            self._found[block] = Arrivals(cells, minutes[cells], owners[cells])
        else:
            self._found[block] = Arrivals(np.zeros(0, np.int32), minutes, owners)

    def _held(self, block: Tile) -> tuple[Array, Array]:
        """The minutes and owners of all the cells of a block and its halo."""
        if (found := self._found.get(block)) and not len(found.cells):
            return found.minutes, found.owners.astype(np.int32)
        count = self.terrain.side**2
        minutes, owners = np.full(count, np.inf, np.float32), np.full(count, -1, np.int32)
        if found:
            minutes[found.cells], owners[found.cells] = found.minutes, found.owners
        return minutes, owners
