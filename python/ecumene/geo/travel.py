"""Travel time over a surface of speeds, by Dijkstra's (1959) shortest paths.

A path steps between the centres of cells that share a side or a corner, and spends half of each
step in either cell. A cell whose speed is 0 or NaN cannot be crossed.
"""

import heapq

import numpy as np
from numba import njit

from ecumene.geo.grid import Array

METRES_A_MINUTE = 1000 / 60  # at 1 km/h


def travel(speed: Array, sides: Array, starts: Array, limit: float = np.inf) -> tuple[Array, Array]:
    """Each cell's minutes from the nearest start, and that start's position in `starts`.

    `speed` is [row, column] in km/h, `sides` is `metres.cell_sides` of its rows, and `starts` are
    cells numbered row by row. A cell that is not reached within `limit` minutes gets inf and -1.
    """
    speed = np.ascontiguousarray(speed, np.float32)
    return _search(speed, np.ascontiguousarray(sides), starts.astype(np.int64), float(limit))


@njit(nogil=True, cache=True)
def _search(speed: Array, sides: Array, starts: Array, limit: float) -> tuple[Array, Array]:
    height, width = speed.shape
    minutes, nearest = np.full(speed.shape, np.inf), np.full(speed.shape, -1, np.int32)
    steps = np.empty((height, 3, 3))  # the minutes at 1 km/h from a cell of each row to its eight
    for row in range(height):
        for south in range(-1, 2):
            across, down, slant = (sides[row] + sides[min(max(row + south, 0), height - 1)]) / 2
            for east in range(-1, 2):
                metres = np.hypot((east + slant * south) * across, south * down)
                steps[row, south + 1, east + 1] = metres / METRES_A_MINUTE
    for at in range(len(starts) - 1, -1, -1):
        minutes.flat[starts[at]], nearest.flat[starts[at]] = 0, at
    queue = [(0.0, start) for start in np.sort(starts)]
    while queue:
        so_far, cell = heapq.heappop(queue)
        row, col = divmod(cell, width)
        if so_far > minutes[row, col]:
            continue
        for y in range(max(row - 1, 0), min(row + 2, height)):
            for x in range(max(col - 1, 0), min(col + 2, width)):
                if minutes[y, x] <= so_far or not speed[y, x] > 0:
                    continue
                # A start may lie on a shore, in a cell of water. It is left at the next one's pace.
                own = speed[row, col] if speed[row, col] > 0 else speed[y, x]
                pace = 0.5 / own + 0.5 / speed[y, x]
                there = so_far + steps[row, y - row + 1, x - col + 1] * pace
                if there < minutes[y, x] and there <= limit * (1 + 1e-9):
                    minutes[y, x], nearest[y, x] = there, nearest[row, col]
                    heapq.heappush(queue, (there, y * width + x))
    return minutes, nearest
