"""Finding repeated rows by hashing, which unlike sorting keeps neighbours together."""

import numpy as np
from numba import njit

from ecumene.geo.grid import Array

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which scatters bits well


@njit(nogil=True, cache=True)
def distinct_rows(rows: Array, bounds: tuple[Array, Array] | None = None) -> tuple[Array, Array]:
    """The distinct rows, in order of appearance; and each row's place among them.

    Rows are first clipped to `bounds`, which are the lowest and highest values of each column.
    """
    count, width = rows.shape
    distinct, places = np.empty((count, width), np.float32), np.empty(count, np.int64)
    bits = distinct.view(np.uint32)
    power = int(np.log2(count + 1)) + 2
    slots, found = np.full(1 << power, -1, np.int32), 0
    for row in range(count):
        digest = np.uint64(0)
        for column in range(width):
            value = rows[row, column]
            if bounds is not None and not np.isnan(value):
                value = min(max(value, bounds[0][column]), bounds[1][column])
            distinct[found, column] = value
            digest = (digest ^ (digest >> np.uint64(32)) ^ bits[found, column]) * GOLDEN
        slot = np.int64(digest >> np.uint64(64 - power))
        while slots[slot] >= 0 and not _same(bits, slots[slot], found):
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = found
            found += 1
        places[row] = slots[slot]
    return distinct[:found], places


@njit(nogil=True, cache=True)
def _same(bits: Array, one: int, other: int) -> bool:
    differences = np.uint32(0)
    for column in range(bits.shape[1]):
        differences |= bits[one, column] ^ bits[other, column]
    return differences == 0
