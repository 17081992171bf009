"""The grid: its CRS, cells and tiles.

Arrays are indexed [row, column] from the north-west corner, and hold float32 with NaN for nodata.
Every tile is full size, so those on the east and south edges reach past the grid.
"Cell coordinates" count cells from that corner: x eastward and y southward.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from affine import Affine
from numpy.typing import NDArray
from pyproj import CRS, Geod, Transformer

Array = NDArray[Any]
Bounds = tuple[float, float, float, float]  # west, south, east, north

STUDY_GRID = "study"
TILE = 256


class Tile(NamedTuple):
    x: int
    y: int


class Window(NamedTuple):
    """A block of cells, which may reach past the grid."""

    row: int
    col: int
    height: int
    width: int

    def grown(self, halo: int) -> "Window":
        return Window(
            self.row - halo, self.col - halo, self.height + 2 * halo, self.width + 2 * halo
        )

    def pieces(self, side: int) -> Iterator["Window"]:
        """The window in blocks of at most `side` cells a side, row by row."""
        for row in range(0, self.height, side):
            for col in range(0, self.width, side):
                height, width = min(side, self.height - row), min(side, self.width - col)
                yield Window(self.row + row, self.col + col, height, width)

    @classmethod
    def of_slices(cls, rows: slice, cols: slice) -> "Window":
        return cls(rows.start, cols.start, rows.stop - rows.start, cols.stop - cols.start)

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        """The least x and y, and the greatest, in cell coordinates."""
        return self.col, self.row, self.col + self.width, self.row + self.height

    def clipped(self, other: "Window") -> "Window":
        """The part of this window that lies within `other`."""
        rows, cols = other.overlap(self)
        height, width = int(rows.stop - rows.start), int(cols.stop - cols.start)
        return Window(int(other.row + rows.start), int(other.col + cols.start), height, width)

    def overlap(self, other: "Window") -> tuple[slice, slice]:
        """The slices of this window's array that `other` also holds."""
        top, left = other.row - self.row, other.col - self.col
        rows = (min(max(x, 0), self.height) for x in (top, top + other.height))
        cols = (min(max(x, 0), self.width) for x in (left, left + other.width))
        return slice(*rows), slice(*cols)


@lru_cache(maxsize=64)
def _geodesy(wkt: str) -> tuple[Geod, Transformer, float]:
    """A CRS's ellipsoid, the way to angles on that, and the radians in one of their units."""
    crs = CRS(wkt)
    ellipsoid, geodetic = crs.get_geod(), crs.geodetic_crs
    assert ellipsoid is not None and geodetic is not None
    return ellipsoid, transformer(crs, geodetic), geodetic.axis_info[0].unit_conversion_factor


@lru_cache(maxsize=64)
def transformer(source: CRS, target: CRS) -> Transformer:
    """A transformer that takes and gives x (or longitude) first."""
    return Transformer.from_crs(source, target, always_xy=True)


@lru_cache(maxsize=64)
def _parsed(wkt: str) -> CRS:
    return CRS.from_wkt(wkt)


def same_crs(one: CRS, other: CRS) -> bool:
    return one.equals(other, ignore_axis_order=True)


def snapped(coordinates: Array) -> Array:
    """Cell coordinates with those within a millionth of a cell edge moved onto it."""
    nearest = np.rint(coordinates)
    with np.errstate(invalid="ignore"):
        return np.where(np.abs(coordinates - nearest) < 1e-6, nearest, coordinates)


@dataclass(frozen=True)
class Grid:
    """A north-up grid. Lengths are in the units of its CRS."""

    wkt: str
    west: float
    north: float
    cell_width: float
    cell_height: float
    width: int
    height: int
    tile_size: int = TILE
    srid: int = 0  # 0 until the database has confirmed one

    @classmethod
    def covering(cls, bounds: Bounds, crs: CRS, cell: float, tile_size: int = TILE) -> "Grid":
        """The smallest grid around `bounds` with edges on multiples of `cell`."""
        west, south, east, north = snapped(np.array(bounds) / cell)
        left, top = math.floor(west), math.ceil(north)
        width, height = max(math.ceil(east) - left, 1), max(top - math.floor(south), 1)
        return cls(crs.to_wkt(), left * cell, top * cell, cell, cell, width, height, tile_size)

    @property
    def crs(self) -> CRS:
        return _parsed(self.wkt)

    @property
    def bounds(self) -> Bounds:
        east, south = self.to_world(self.width, self.height)
        return self.west, south, east, self.north

    @property
    def extent(self) -> Window:
        return Window(0, 0, self.height, self.width)

    @property
    def transform(self) -> Affine:
        """From column and row to x and y."""
        return Affine(self.cell_width, 0, self.west, 0, -self.cell_height, self.north)

    def part(self, window: Window) -> "Grid":
        """The grid of a window's cells."""
        west, north = self.to_world(window.col, window.row)
        return replace(self, west=west, north=north, width=window.width, height=window.height)

    def in_blocks(self, step: int) -> "Grid":
        """The grid of blocks of `step` × `step` cells, from the north-west corner."""
        return replace(
            self,
            cell_width=self.cell_width * step,
            cell_height=self.cell_height * step,
            width=math.ceil(self.width / step),
            height=math.ceil(self.height / step),
        )

    def window(self, tile: Tile) -> Window:
        size = self.tile_size
        return Window(tile.y * size, tile.x * size, size, size)

    def tiles(self, window: Window | None = None) -> Iterator[Tile]:
        """The tiles that `window` touches, or all of them, row by row."""
        rows, cols = self.extent.overlap(window or self.extent)
        if rows.start < rows.stop and cols.start < cols.stop:
            for y in range(rows.start // self.tile_size, math.ceil(rows.stop / self.tile_size)):
                for x in range(cols.start // self.tile_size, math.ceil(cols.stop / self.tile_size)):
                    yield Tile(x, y)

    def inside(self, window: Window) -> Array:
        """Which cells of `window` lie on the grid."""
        inside = np.zeros((window.height, window.width), bool)
        inside[window.overlap(self.extent)] = True
        return inside

    def paste(
        self,
        window: Window,
        cells_of: Callable[[Tile], Array | None],
        fill: float,
        dtype: Any = np.float32,
    ) -> Array:
        """A window put together from tiles, with `fill` where `cells_of` gives none."""
        cells = np.full((window.height, window.width), fill, dtype)
        for tile in self.tiles(window):
            if (found := cells_of(tile)) is not None:
                place = self.window(tile)
                cells[window.overlap(place)] = found[place.overlap(window)]
        return cells

    def cut(self, cells: Array, window: Window, fill: float) -> Array:
        """A window of an array of the whole grid, with `fill` beyond it."""
        values = np.full((window.height, window.width), fill, cells.dtype)
        values[window.overlap(self.extent)] = cells[self.extent.overlap(window)]
        return values

    def split(self, cells: Array) -> Iterator[tuple[Tile, Array]]:
        """Cut an array of the whole grid into tiles."""
        cells = cells.astype(np.float32, copy=False)
        return ((tile, self.cut(cells, self.window(tile), np.nan)) for tile in self.tiles())

    def to_world(self, x: Any, y: Any) -> tuple[Any, Any]:
        return self.west + x * self.cell_width, self.north - y * self.cell_height

    def to_cells(self, x: Array, y: Array, crs: CRS | None = None) -> tuple[Array, Array]:
        """Cell coordinates of points in `crs`, by default the grid's own."""
        if crs is not None and not same_crs(crs, self.crs):
            x, y = transformer(crs, self.crs).transform(x, y)
        if self.crs.is_geographic:
            # Take each longitude on the turn nearest the grid, which may cross the 180th meridian.
            middle = self.west + self.width * self.cell_width / 2
            with np.errstate(invalid="ignore"):
                x = x - 360 * np.rint((x - middle) / 360)
        return (
            snapped((x - self.west) / self.cell_width),
            snapped((self.north - y) / self.cell_height),
        )

    def cell_areas(self, window: Window) -> Array:
        """Each cell's true area on the ellipsoid, in m²."""
        # Area changes smoothly, so measure cells about 20 km apart and interpolate. The lattice is
        # anchored on the grid, which makes a cell's area the same in every window.
        step = int(np.clip(20_000 // max(self._nominal_cell_metres), 1, 256))
        rows = np.arange(window.row // step, (window.row + window.height) // step + 2) * step
        cols = np.arange(window.col // step, (window.col + window.width) // step + 2) * step
        east, south = self._cell_sides(*np.meshgrid(cols + 0.5, rows + 0.5))
        areas = np.linalg.norm(np.cross(east, south), axis=-1)
        areas = np.where(np.isfinite(areas), areas, np.prod(self._nominal_cell_metres))
        for start, count in (window.col, window.width), (window.row, window.height):
            below, part = np.divmod(np.arange(count) + start % step, step)
            lines = np.ascontiguousarray(areas.T, np.float32)
            areas = np.diff(lines, axis=0)[below]
            areas *= (part / step).astype(np.float32)[:, None]
            areas += lines[below]
        return areas

    def cell_metres(self, window: Window) -> tuple[float, float]:
        """The true width and height in metres of the cell in the middle of `window`."""
        x, y = window.col + window.width / 2, window.row + window.height / 2
        sides = np.linalg.norm(self._cell_sides(np.array([x]), np.array([y])), axis=-1).ravel()
        width, height = sides if np.isfinite(sides).all() else self._nominal_cell_metres
        return float(width), float(height)

    def cell_slant(self, window: Window) -> float:
        """By how many of its widths the middle cell of `window` leans; 0 for a rectangle."""
        x, y = window.col + window.width / 2, window.row + window.height / 2
        [east], [south] = self._cell_sides(np.array([x]), np.array([y]))
        return float(np.nan_to_num(east @ south / (east @ east)))

    @cached_property
    def _nominal_cell_metres(self) -> tuple[float, float]:
        unit = self.crs.axis_info[0].unit_conversion_factor  # to metres, or to radians
        if self.crs.is_geographic:
            unit *= 6_371_000
        return self.cell_width * unit, self.cell_height * unit

    def _cell_sides(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The vectors, in geocentric metres, across the cells centred on x, y."""
        ellipsoid, to_angles, to_radians = _geodesy(self.wkt)
        # Differences over 1 km: short enough to be flat, long enough to drown rounding.
        span = 1000 / max(self._nominal_cell_metres)
        x, y = (
            np.add.outer([span / 2, -span / 2, 0, 0], x),
            np.add.outer([0, 0, span / 2, -span / 2], y),
        )
        lon, lat = np.array(to_angles.transform(*self.to_world(x, y))) * to_radians
        with np.errstate(invalid="ignore"):
            radius = ellipsoid.a / np.sqrt(1 - ellipsoid.es * np.sin(lat) ** 2)
            across, up = radius * np.cos(lat), radius * (1 - ellipsoid.es) * np.sin(lat)
            east, west, south, north = np.stack(
                [across * np.cos(lon), across * np.sin(lon), up], axis=-1
            )
            return (east - west) / span, (south - north) / span
