"""The outline of the union of many polygons, so that land under two of them counts once.

Most footprints stand alone, and keep their own outline. In a cluster of polygons whose boxes
overlap, a line sweeps southward and keeps the stretches of edge that have cover on one side only.
"""

import numpy as np
import shapely
from numba import njit

from ecumene.geo.grid import Array, Window
from ecumene.geo.outlines import Outlines, spread
from ecumene.geo.scan import Segments
from ecumene.geo.tolerance import DUST

# The sweep visits every crossing, and GEOS need not. So GEOS takes clusters beyond both of these.
MOST_SWEPT = 4000  # vertices
MOST_NEIGHBOURS = 10  # for each polygon, counted in each row


def union_segments(polygons: Outlines, window: Window) -> list[Segments]:
    """The union's segments, which hold within the window's rows. An owner is a cluster."""
    cluster, neighbours = _clusters(polygons, window)
    members, vertices, pairs = (np.bincount(cluster, x) for x in (None, polygons.sizes, neighbours))
    alone = (members == 1)[cluster]
    large = ~alone & ((vertices > MOST_SWEPT) & (pairs > MOST_NEIGHBOURS * members))[cluster]
    found = [polygons.take(alone).segments(2)]
    if large.any():
        merged = shapely.get_parts(shapely.union_all(polygons.take(large).polygons()))
        found.append(Outlines.of_shapes(merged).segments(2))
    if (small := ~alone & ~large).any():
        found.append(_swept(polygons.take(small).segments(2), cluster[small]))
    return found


def _clusters(polygons: Outlines, window: Window) -> tuple[Array, Array]:
    west, top, east, bottom = polygons.bounds()
    rows = (np.clip(y - window.row, 0, window.height - 1).astype(int) for y in (top, bottom))
    shape, row = spread(*rows)
    order = np.argsort(west[shape])
    order = order[np.argsort(row[order].astype(np.uint16), kind="stable")]
    shape = shape[order]
    boxes = west[shape], top[shape], east[shape], bottom[shape]
    return _joined(shape, row[order], *boxes, len(west))


@njit(nogil=True, cache=True)
def _joined(
    shape: Array, row: Array, west: Array, top: Array, east: Array, bottom: Array, count: int
) -> tuple[Array, Array]:
    """For each shape, the first of its cluster, and how often it meets a box further east.

    The boxes are in order of row, and then of west.
    """
    leader, neighbours = np.arange(count), np.zeros(count)
    for a in range(len(shape)):
        for b in range(a + 1, len(shape)):
            if row[b] != row[a] or west[b] >= east[a]:
                break
            if top[b] < bottom[a] and top[a] < bottom[b]:
                one, other = shape[a], shape[b]
                neighbours[one] += 1
                while leader[one] != one:
                    leader[one] = one = leader[leader[one]]
                while leader[other] != other:
                    leader[other] = other = leader[leader[other]]
                leader[max(one, other)] = min(one, other)
    for one in range(count):
        leader[one] = leader[leader[one]]
    return leader, neighbours


def _swept(edges: Segments, cluster: Array) -> Segments:
    owner, x0, y0, x1, y1 = edges.take(edges.y0 != edges.y1)
    owner, top, bottom = cluster[owner], np.minimum(y0, y1), np.maximum(y0, y1)
    order = np.argsort(top)
    order = order[np.argsort(owner[order], kind="stable")]
    owner, top, bottom, x0, y0, x1, y1 = (z[order] for z in (owner, top, bottom, x0, y0, x1, y1))
    enters, slope = y0 > y1, (x1 - x0) / (y1 - y0)
    x = np.where(enters, x1, x0)
    edge, start, end = _sweep(owner, x, top, bottom, slope, np.where(enters, 1, -1))
    start, end = np.where(enters[edge], [end, start], [start, end])
    x_start, x_end = (x[edge] + slope[edge] * (y - top[edge]) for y in (start, end))
    return Segments(owner[edge], x_start, start, x_end, end)


@njit(nogil=True, cache=True)
def _sweep(
    owner: Array, x: Array, top: Array, bottom: Array, slope: Array, turn: Array
) -> tuple[Array, Array, Array]:
    """Each edge, and its first and last y, for the stretches that bound the union.

    Edges are in order of cluster and then of top. Crossing one eastward adds `turn` to the number
    of polygons overhead.
    """
    edges, starts, ends = [0][:0], [0.0][:0], [0.0][:0]
    since = np.full(len(x), np.nan)  # the y from which an edge has bounded the union
    active, count, waiting, y, cluster = np.empty(len(x), np.int64), 0, 0, 0.0, 0
    while count or waiting < len(x):
        if not count:
            y, cluster = top[waiting], owner[waiting]
        end = np.inf
        while waiting < len(x) and owner[waiting] == cluster:
            if top[waiting] > y:
                end = top[waiting]
                break
            active[count], count, waiting = waiting, count + 1, waiting + 1
        for at in range(count):
            end = min(end, bottom[active[at]])
        end = _ordered(active[:count], x, top, slope, y, end)
        depth, kept = 0, 0
        for at in range(count):
            edge = active[at]
            bounds = (depth > 0) != (depth + turn[edge] > 0)
            depth += turn[edge]
            if bounds and np.isnan(since[edge]):
                since[edge] = y
            if not np.isnan(since[edge]) and (not bounds or bottom[edge] <= end):
                edges.append(edge)
                starts.append(since[edge])
                ends.append(end if bounds else y)
                since[edge] = np.nan
            if bottom[edge] > end:
                active[kept], kept = edge, kept + 1
        y, count = end, kept
    return np.array(edges), np.array(starts), np.array(ends)


@njit(nogil=True, cache=True)
def _ordered(active: Array, x: Array, top: Array, slope: Array, y: float, end: float) -> float:
    """Sort edges from west to east, and return how far beyond `y` no two of them cross."""
    while True:
        middle, crossing = (y + end) / 2, end
        for at in range(1, len(active)):
            b = active[at]
            here = x[b] + slope[b] * (middle - top[b])
            place, a = at, active[at - 1]
            while place and x[a] + slope[a] * (middle - top[a]) > here:
                active[place], place, a = a, place - 1, active[place - 2]
            active[place] = b
        for at in range(1, len(active)):
            a, b = active[at - 1], active[at]
            before = x[b] + slope[b] * (y - top[b]) - x[a] - slope[a] * (y - top[a])
            after = x[b] + slope[b] * (end - top[b]) - x[a] - slope[a] * (end - top[a])
            if min(before, after) < -DUST and before != after:
                met = y + (end - y) * before / (before - after)
                if y + DUST < met < crossing - DUST:
                    crossing = met
        if crossing == end:
            return end
        end = crossing
