"""Points and plain footprints straight from WKB, without a GEOS shape for each.

A plain footprint is one short ring that nowhere touches itself, as nearly every building is.
"""

import numpy as np
from numba import njit

from ecumene.geo.grid import Array
from ecumene.geo.outlines import Outlines

MOST_VERTICES = 100  # testing a ring takes the square of its length
# How little-endian WKB in two dimensions starts, up to a ring's number of vertices.
POINT = (1, 1, 0, 0, 0)
POLYGON = (1, 3, 0, 0, 0, 1, 0, 0, 0)
SINGLE = (1, 6, 0, 0, 0, 1, 0, 0, 0)  # a multipolygon of one part


def plain_outlines(data: Array, offsets: Array) -> tuple[Array, Outlines]:
    """Which of the shapes between `offsets` in the bytes are a point or one ring, and those."""
    sizes, raw = _vertices(data, offsets)
    found, (x, y) = sizes > 0, raw.view("<f8").reshape(-1, 2).T.copy()
    sizes, joined = sizes[found], np.ones(len(x), bool)
    joined[np.cumsum(sizes) - 1] = False
    return found, Outlines(x, y, joined, sizes, np.where(sizes > 1, 2, 0).astype(np.int8))


@njit(nogil=True, cache=True)
def _starts_with(data: Array, at: int, end: int, start: tuple[int, ...]) -> bool:
    if end - at < len(start) + 4:
        return False
    for step in range(len(start)):  # noqa: SIM110, as Numba has no `all` of a generator
        if data[at + step] != start[step]:
            return False
    return True


@njit(nogil=True, cache=True)
def _vertices(data: Array, offsets: Array) -> tuple[Array, Array]:
    sizes = np.zeros(len(offsets) - 1, np.int32)
    raw, filled = np.empty(offsets[-1] - offsets[0], np.uint8), 0
    for shape in range(len(sizes)):
        at, end, count = offsets[shape], offsets[shape + 1], 0
        if _starts_with(data, at, end, SINGLE):
            at += len(SINGLE)
        if _starts_with(data, at, end, POINT):
            at, count = at + len(POINT), 1
        elif _starts_with(data, at, end, POLYGON) and 4 <= data[at + len(POLYGON)] <= MOST_VERTICES:
            at, count = at + len(POLYGON) + 4, int(data[at + len(POLYGON)])
        if count and end - at == 16 * count:
            sizes[shape] = count
            for step in range(16 * count):
                raw[filled + step] = data[at + step]
            filled += 16 * count
    return sizes, raw[:filled]


@njit(nogil=True, cache=True)
def orient(x: Array, y: Array, sizes: Array, least_area: float) -> Array:
    """Turn rings in place to have a positive area, and tell which features are plain."""
    plain, first = np.ones(len(sizes), np.bool_), 0
    for shape in range(len(sizes)):
        last, area = first + sizes[shape] - 1, 0.0
        for a in range(first, last):
            area += (y[a + 1] - y[a]) * (x[a] - x[first] + x[a + 1] - x[first]) / 2
            for b in range(a + 2, last - (a == first)):
                if _reaches(x, y, a, b) and _reaches(x, y, b, a):
                    plain[shape] = False
        if last > first and not (
            abs(area) >= least_area and x[first] == x[last] and y[first] == y[last]
        ):
            plain[shape] = False
        for step in range(sizes[shape] // 2 if area < 0 else 0):
            a, b = first + step, last - step
            x[a], y[a], x[b], y[b] = x[b], y[b], x[a], y[a]
        first = last + 1
    return plain


@njit(nogil=True, cache=True)
def _reaches(x: Array, y: Array, a: int, b: int) -> bool:
    """Whether the segment from vertex `b` meets the line through that from `a`, near it."""
    across, down = x[a + 1] - x[a], y[a + 1] - y[a]
    start = across * (y[b] - y[a]) - down * (x[b] - x[a])
    end = across * (y[b + 1] - y[a]) - down * (x[b + 1] - x[a])
    return bool(
        start * end <= 0
        and min(x[b], x[b + 1]) <= max(x[a], x[a + 1])
        and min(y[b], y[b + 1]) <= max(y[a], y[a + 1])
    )
