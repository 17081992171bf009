"""Focal filters: distances and disc means in metres, and summed-area tables.

Each filter takes cells with a border of `halo` cells (see `metres.halo_for`), and returns those
within the border. `sides` is `metres.cell_sides` of that inner part, or one (width, height).
"""

import numpy as np
from numba import njit

from ecumene.geo.grid import Array

Sides = Array | tuple[float, float]


def distance(
    cells: Array, sides: Sides, limit: float, halo: int = 0, signed: bool = False
) -> Array:
    """Metres between the centres of each cell and the nearest one above 0, at most `limit`.

    If `signed`, a cell above 0 gets minus the distance to the nearest that is not. NaN is neither.
    """
    sides = _by_row(sides, len(cells) - 2 * halo)
    nearest = _nearest_aslant if sides[:, 2].any() else _nearest
    metres = nearest(np.ascontiguousarray(cells > 0), sides, float(limit), halo)
    if signed:
        inward = nearest(np.ascontiguousarray(cells <= 0), sides, float(limit), halo)
        metres = np.where(metres > 0, metres, -inward)
    return metres


def disc_mean(cells: Array, sides: Sides, radius: float, halo: int = 0) -> Array:
    """The mean of the cells whose centres are within `radius` metres, leaving out NaN."""
    sides = _by_row(sides, len(cells) - 2 * halo)
    return _disc_mean(np.ascontiguousarray(cells, np.float32), sides, float(radius), halo)


@njit(nogil=True, cache=True)
def summed_area(values: Array) -> Array:
    """A summed-area table in float64, with a row and a column of zeros before it."""
    table = np.zeros((values.shape[0] + 1, values.shape[1] + 1))
    for row in range(values.shape[0]):
        along = 0.0
        for col in range(values.shape[1]):
            along += values[row, col]
            table[row + 1, col + 1] = table[row, col + 1] + along
    return table


def _by_row(sides: Sides, rows: int) -> Array:
    shapes = (*sides, 0) if isinstance(sides, tuple) else sides
    return np.broadcast_to(shapes, (rows, 3)).astype(np.float64, order="C")


@njit(nogil=True, cache=True)
def _nearest(targets: Array, sides: Array, limit: float, halo: int) -> Array:
    """Felzenszwalb and Huttenlocher's (2012) exact transform, with a scale for each row."""
    height, width = targets.shape
    gaps = np.empty((height, width), np.float32)  # rows to the nearest target in the column
    for row in range(height):
        for col in range(width):
            above = gaps[row - 1, col] if row else np.inf
            gaps[row, col] = 0 if targets[row, col] else above + 1
    for row in range(height - 2, halo - 1, -1):
        for col in range(width):
            gaps[row, col] = min(gaps[row, col], gaps[row + 1, col] + 1)

    metres = np.full((height - 2 * halo, width - 2 * halo), limit, np.float32)
    # Along a row, each column's squared distance is a parabola. Keep their lower envelope.
    apexes, lifts, starts = np.empty(width), np.empty(width), np.empty(width)
    for row, (across, down, _) in enumerate(sides):
        count = 0
        for col in range(width):
            if gaps[row + halo, col] * down >= limit:
                continue
            lift, start = (gaps[row + halo, col] * down / across) ** 2, -np.inf
            while count:
                apex = apexes[count - 1]
                start = (lift - lifts[count - 1] + col**2 - apex**2) / (2 * (col - apex))
                if start > starts[count - 1]:
                    break
                count -= 1
            apexes[count], lifts[count], starts[count] = col, lift, start
            count += 1
        piece = 0
        for col in range(halo, width - halo if count else halo):
            while piece + 1 < count and starts[piece + 1] < col:
                piece += 1
            nearest = across * np.sqrt((col - apexes[piece]) ** 2 + lifts[piece])
            metres[row, col - halo] = min(nearest, limit)
    return metres


@njit(nogil=True, cache=True)
def _nearest_aslant(targets: Array, sides: Array, limit: float, halo: int) -> Array:
    """Slanted columns do not separate from rows, so search row by row, the nearest first."""
    height, width = targets.shape
    # In each row, the columns of the targets on either side of each edge between cells.
    west, east = np.full((height, width + 1), -np.inf), np.full((height, width + 1), np.inf)
    for row in range(height):
        for col in range(width):
            back = width - 1 - col
            west[row, col + 1] = col if targets[row, col] else west[row, col]
            east[row, back] = back if targets[row, back] else east[row, back + 1]

    squares = np.full((height - 2 * halo, width - 2 * halo), limit**2)
    for row, (across, down, slant) in enumerate(sides):
        best = squares[row]
        for turn in range(2 * height):
            rows = (turn + 1) // 2 * (-1) ** (turn % 2)
            other, lift, shift = row + halo + rows, (rows * down) ** 2, halo - slant * rows
            if turn % 8 == 0 and lift >= best.max():
                break
            if 0 <= other < height and east[other, 0] < width:
                first = int(np.ceil(shift))
                for col in range(len(best)):
                    edge, foot = min(max(first + col, 0), width), shift + col
                    along = across * min(foot - west[other, edge], east[other, edge] - foot)
                    best[col] = min(best[col], along * along + lift)
    return np.sqrt(squares).astype(np.float32)


@njit(nogil=True, cache=True, error_model="numpy")
def _disc_mean(cells: Array, sides: Array, radius: float, halo: int) -> Array:
    """A disc is a stack of runs, and a run's sum is a difference of two running sums."""
    height, width = cells.shape
    inner = width - 2 * halo
    # The running sums reach past both ends, so that no run needs clipping.
    widest = radius * np.hypot(1 / sides[:, 0], sides[:, 2] / sides[:, 1]).max()
    margin = max(min(int(widest) + 1, width) - halo, 0)
    # Without gaps, every disc in a row holds as many cells, so they need not be counted.
    parts = 2 if margin or np.isnan(cells).any() else 1
    running = np.zeros((parts, height, width + 2 * margin + 1))  # of values, and of cells with one
    for part in range(parts):
        for row in range(height):
            total, values, sums = 0.0, cells[row], running[part, row, margin + 1 :]
            for col in range(width):
                total += 0 if np.isnan(values[col]) else 1 if part else values[col]
                sums[col] = total
            sums[width:] = total

    means, totals = np.empty((height - 2 * halo, inner), np.float32), np.empty((2, inner))
    radius *= 1 + 1e-9  # a centre on the rim is inside
    for row, (across, down, slant) in enumerate(sides):
        totals[:], count, middle, reach = 0, 0, row + halo, int(radius / down)
        for other in range(max(middle - reach, 0), min(middle + reach + 1, height)):
            half = np.sqrt(max(radius**2 - ((other - middle) * down) ** 2, 0)) / across
            shift, border = slant * (middle - other), margin + halo
            first = border + max(int(np.ceil(shift - half)), -border)
            last = border + min(int(np.floor(shift + half)), border)
            count += max(last + 1 - first, 0)
            for part in range(parts if first <= last else 0):
                west, east = running[part, other, first:], running[part, other, last + 1 :]
                into = totals[part]
                for col in range(inner):
                    into[col] += east[col] - west[col]
        if parts == 1:
            totals[1] = count
        for col in range(inner):
            means[row, col] = totals[0, col] / totals[1, col]
    return means
