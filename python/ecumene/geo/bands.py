"""Features sorted into the rows of a grid's tiles, in a temporary file once they are many."""

import pickle
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np

from ecumene.common.executor import cores
from ecumene.geo import scan
from ecumene.geo.grid import Array, Grid, Window
from ecumene.geo.outlines import Outlines, spread

IN_MEMORY = 32 * 2**20  # bytes
MOST_VERTICES = 1_000_000 // max(cores(), 2)  # in one window, of which each core has a few


class Placed(NamedTuple):
    """Features in cell coordinates. Their values have a row for each, and any further axes."""

    outlines: Outlines
    values: Array

    @classmethod
    def of_all(cls, parts: Iterable["Placed"]) -> "Placed":
        outlines, values = zip(*parts, strict=True)
        return cls(Outlines.of_all(outlines), np.concatenate(values))

    def take(self, chosen: Array) -> "Placed":
        return Placed(self.outlines.take(chosen), self.values[chosen])

    def between(self, first: Array, last: Array) -> list[tuple[int, "Placed"]]:
        """The features under each number from their `first` to their `last`."""
        feature, key = spread(first, last)
        order = np.argsort(key, kind="stable")
        (x, y, joined, sizes, dimensions), values = self.take(feature[order])
        ends, parts = np.append(0, np.cumsum(sizes)), []
        for number, members in scan.groups(key[order]):
            own = slice(members[0], members[-1] + 1)
            at = slice(ends[own.start], ends[own.stop])
            outlines = Outlines(x[at], y[at], joined[at], sizes[own], dimensions[own])
            parts.append((number, Placed(outlines, values[own])))
        return parts

    def by_band(self, grid: Grid) -> list[tuple[int, "Placed"]]:
        """The features that reach into each row of tiles. The grid's outline counts as on it."""
        west, top, east, bottom = self.outlines.bounds()
        near = (east >= 0) & (west <= grid.width) & (bottom >= 0) & (top <= grid.height)
        rows = (np.clip(y[near], 0, grid.height - 1).astype(int) for y in (top, bottom))
        return self.take(near).between(*(row // grid.tile_size for row in rows))


class Bands:
    """Takes features in any order, and gives them back window by window."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY, prefix="ecumene_")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[int, list[int]] = defaultdict(list)
        self._vertices = Counter[int]()

    def add(self, parts: Iterable[tuple[int, Placed]]) -> None:
        for key, part in parts:
            self._places[key].append(self._file.seek(0, 2))
            self._vertices[key] += len(part.outlines.x)
            pickle.dump(part, self._file, pickle.HIGHEST_PROTOCOL)

    def windows(self, grid: Grid) -> Iterator[tuple[Window, Placed]]:
        """Each row of tiles with its features. A crowded row comes in parts, from the west."""
        for tile_y in sorted(self._places):
            band = scan.band(grid, tile_y)
            if self._vertices[tile_y] <= MOST_VERTICES:
                yield band, Placed.of_all(self._parts(tile_y))
                continue
            edges, parts = self._edges(tile_y, grid.width), Bands()
            for part in self._parts(tile_y):
                sides = part.outlines.bounds()[::2]
                parts.add(part.between(*(np.searchsorted(edges[1:-1], x, "right") for x in sides)))
            for at in sorted(parts._places):
                window = band._replace(col=int(edges[at]), width=int(edges[at + 1] - edges[at]))
                yield window, Placed.of_all(parts._parts(at))

    def _parts(self, key: int) -> Iterator[Placed]:
        for place in self._places[key]:
            self._file.seek(place)
            yield pickle.load(self._file)

    def _edges(self, key: int, width: int) -> Array:
        """Columns that cut a row of tiles into windows with about the most vertices each."""
        counts = np.zeros(width)
        for (x, _, _, sizes, _), _ in self._parts(key):
            firsts = np.clip(x[np.cumsum(sizes) - 1], 0, width - 1).astype(int)
            np.add.at(counts, firsts, sizes)
        return np.unique(
            [0, *np.flatnonzero(np.diff(np.cumsum(counts) // MOST_VERTICES)) + 1, width]
        )
