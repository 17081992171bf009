"""Draws of where a source zone's people may really be. Each draw keeps the zone's count.

A zone's cells are laid along a Hilbert curve, which keeps neighbours together, so that each cell
spans a stretch of 0 to 1 as long as its share of the map's people. A draw is a random increasing
function from 0 to 1, and gives each stretch its rise. Its slope is log-normal, and as rough at
each scale as at the next, so errors pile up as a count is divided again and again.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from ecumene.geo.grid import Array

DRAWS, KNOTS = 200, 1024
NORMAL_TAIL = 1.645  # standard deviations, beyond which lie 5%
HOUSEHOLD = 5  # people live in clumps of about this many, so a thinly settled place may hold none
# Weights err more within source zones than among them. docs/learned-weights.md has the evidence.
LEAST_ROUGHNESS, ROUGHNESS_PER_SCATTER, MOST_ROUGHNESS = 0.03, 4, 0.6


def curves(scatter: float, people: float, seed: int) -> Array:
    """The draws for a zone of about so many people, as [knot, draw]."""
    random = np.random.default_rng([seed, int(people)])
    roughness = min(LEAST_ROUGHNESS + ROUGHNESS_PER_SCATTER * scatter, MOST_ROUGHNESS)
    waves = np.arange(1, KNOTS // 2 + 1)
    spectrum = random.normal(size=(DRAWS // 2, len(waves), 2)) @ [1, 1j] / np.sqrt(waves)
    field = np.fft.irfft(np.pad(spectrum, [(0, 0), (1, 0)]), KNOTS) * KNOTS / 2
    slopes = np.exp(np.sqrt(roughness) * np.vstack([field, -field]))
    clumps = random.gamma(slopes / slopes.sum(axis=1, keepdims=True) * people / HOUSEHOLD)
    rises = np.cumsum(clumps + 1e-6, axis=1)  # so that no land is ruled out
    return np.pad(rises / rises[:, -1:], [(0, 0), (1, 0)]).T


class Patches(NamedTuple):
    """A tile's cells in runs along the curve, each short enough to be drawn as one."""

    cells: Array  # each cell's patch
    sources: Array  # each patch's source zone, or -1
    people: Array
    lengths: Array  # its share of that zone's stretch


class ZonedTile(NamedTuple):
    people: Array  # [row, column]
    zone: Array  # [row, column], from 0, or -1
    floors: (
        Array  # [zone], the people that a draw may put in any of its cells. The last is no zone.
    )
    masses: Array  # [zone], its people with those floors


class PatchedTile(NamedTuple):
    """A tile's pieces and cells, then its patches, and then each patch's source zone."""

    shares: sparse.csr_array  # [piece, cell]
    people: Array  # [cell]
    patch: Array  # [cell]
    starts: Array  # [patch], along its zone's stretch, from 0 to 1
    lengths: Array
    floors: Array
    totals: Array
    masses: Array
    numbers: Array  # of the zone's table of curves


def patches(task: ZonedTile) -> Patches:
    """Cut a tile's cells into patches, zone by zone along the curve."""
    people, zone, floors, masses = task
    order = _hilbert_order(len(zone))
    order = order[np.argsort(zone.take(order).astype(np.uint16), kind="stable")]
    return Patches(*_cut(order, people.ravel(), zone.ravel(), floors.copy(), masses.copy()))


@njit(nogil=True, cache=True)
def _cut(
    order: Array, people: Array, zone: Array, floors: Array, masses: Array
) -> tuple[Array, Array, Array, Array]:
    cells, sources = np.empty(len(order), np.uint16), np.empty(len(order), np.int64)
    held, lengths = np.zeros(len(order)), np.zeros(len(order))
    last, along, crossed = -1, 0.0, True
    for cell in order:
        length = (people[cell] + floors[zone[cell]]) / masses[zone[cell]]
        # A cell that crosses a step stands alone, so that it lends no weight to empty neighbours.
        crosses = int((along + length) * KNOTS / 2) > int(along * KNOTS / 2)
        if crosses or crossed or zone[cell] != sources[last]:
            last += 1
        cells[cell], sources[last], along, crossed = last, zone[cell], along + length, crosses
        held[last] += people[cell]
        lengths[last] += length
    return cells, sources[: last + 1].copy(), held[: last + 1].copy(), lengths[: last + 1].copy()


def drawn_people(task: PatchedTile, tables: Array) -> Array:
    """The people in pieces of a tile, as [piece, the map and then each draw].

    `tables` is [table and knot, draw], with each draw's share of a zone up to each knot.
    """
    shares, people, patch, starts, lengths, floors, totals, masses, numbers = task
    expected = (people + floors[patch]) * (totals / masses)[patch]
    held = sparse.csr_array((expected, patch, np.arange(len(patch) + 1)), (len(patch), len(starts)))
    slopes = _slopes(starts, lengths, numbers.astype(int), len(tables) // (KNOTS + 1))
    return np.column_stack([shares @ people, shares @ held @ slopes @ tables])


def widened(estimates: Array, tails: Array, variances: Array) -> Array:
    """A group's intervals as [low and high, zone], with a further log-normal error in its share.

    The SQL function `population_interval` does the same for a polygon.
    """
    variances, floor = np.fmin(variances, NORMAL_TAIL**2), 1e-9
    logs = np.log(np.fmax(tails, floor) / np.fmax(estimates, floor))
    reach = np.sqrt(logs**2 + NORMAL_TAIL**2 * variances) * [[-1], [1]]
    wider = estimates * np.exp(reach - variances / 2)
    return np.array([np.fmin(tails[0], wider[0]), np.fmax(tails[1], wider[1])])


def _slopes(starts: Array, lengths: Array, tables: Array, count: int) -> sparse.csr_array:
    """The [patch, knot] matrix that turns `count` tables of curves, end to end, into each patch's
    mean slope. `tables` numbers the table of each patch."""
    ends = np.clip([starts, starts + lengths], 0, 1) * KNOTS
    below = np.minimum(ends.astype(int), KNOTS - 1)
    signed = np.array([[-1], [1]]) / np.where(lengths > 0, lengths, np.inf)
    values = np.stack([signed * (below + 1 - ends), signed * (ends - below)])
    knots = np.stack([below, below + 1]) + tables * (KNOTS + 1)
    rows = np.broadcast_to(np.arange(len(starts)), knots.shape)
    shape = len(starts), count * (KNOTS + 1)
    return sparse.csr_array((values.ravel(), (rows.ravel(), knots.ravel())), shape)


@cache
def _hilbert_order(size: int) -> Array:
    y, x = np.divmod(np.arange(size * size), size)
    along = np.zeros_like(x)
    for bit in reversed(range((size - 1).bit_length())):
        east, south = x >> bit & 1, y >> bit & 1
        along = 4 * along + (3 * east ^ south)
        x, y = np.where(east > south, [~x, ~y], [x, y])
        x, y = np.where(south, [x, y], [y, x])
    return np.argsort(along)
