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
BLOCK = 16  # cells in a side of the squares that no patch leaves. The SQL functions know these.
TAILS = [0.05, 0.95]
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
    blocks: Array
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
    """A tile's zones and cells, then its patches, and then each patch's source zone."""

    shares: sparse.csr_array  # [zone, cell]
    people: Array  # [cell]
    patch: Array  # [cell]
    sources: Array  # [patch]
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
    cells = people.ravel(), zone.ravel(), _blocks(len(zone))
    return Patches(*_cut(order, *cells, floors.copy(), masses.copy()))


@njit(nogil=True, cache=True)
def _cut(
    order: Array, people: Array, zone: Array, block: Array, floors: Array, masses: Array
) -> tuple[Array, Array, Array, Array, Array]:
    cells, firsts = np.empty(len(order), np.uint16), np.empty(len(order), np.int64)
    held, lengths = np.zeros(len(order)), np.zeros(len(order))
    last, along, crossed = -1, 0.0, True
    for cell in order:
        length = (people[cell] + floors[zone[cell]]) / masses[zone[cell]]
        # A cell that crosses a step stands alone, so that it lends no weight to empty neighbours.
        crosses = int((along + length) * KNOTS / 2) > int(along * KNOTS / 2)
        first = cell if crossed else firsts[last]
        if crosses or crossed or zone[cell] != zone[first] or block[cell] != block[first]:
            last += 1
            firsts[last] = cell
        cells[cell], along, crossed = last, along + length, crosses
        held[last] += people[cell]
        lengths[last] += length
    firsts, held, lengths = firsts[: last + 1], held[: last + 1].copy(), lengths[: last + 1].copy()
    return cells, zone[firsts], block[firsts], held, lengths


def drawn_people(task: PatchedTile, tables: Array) -> tuple[Array, Array, Array]:
    """The pieces in which a tile's zones overlap its peopled source zones.

    Args:
        task: The tile.
        tables: [table and knot, draw], with each draw's share of a zone up to each knot.

    Returns:
        Each piece's zone and source zone, and its people as [piece, the map and then each draw].
    """
    shares, people, patch, sources, starts, lengths, floors, totals, masses, numbers = task
    zone, at, held, cells = _by_patch(shares.indptr, shares.indices, shares.data, people, patch)
    zone, at, held, cells = (x[totals[at] > 0] for x in (zone, at, held, cells))
    pairs, piece = np.unique(zone * (count := sources.max() + 1) + sources[at], return_inverse=True)
    expected = (held + cells * floors[at]) * totals[at] / masses[at]
    expected = sparse.csr_array((expected, (piece, at)), (len(pairs), len(starts)))
    slopes = _slopes(starts, lengths, numbers.astype(int), len(tables) // (KNOTS + 1))
    drawn = np.column_stack([np.bincount(piece, held), expected @ slopes @ tables])
    return *np.divmod(pairs, count), drawn


@njit(nogil=True, cache=True)
def _by_patch(
    firsts: Array, cells: Array, shares: Array, people: Array, patch: Array
) -> tuple[Array, Array, Array, Array]:
    """Each zone and patch that meet, with the people and the cells that they share."""
    zones, patches = np.empty(len(cells), np.int64), np.empty(len(cells), np.int64)
    held, covered = np.zeros(len(cells)), np.zeros(len(cells))
    places, count = np.full(len(patch), -1), 0
    for zone in range(len(firsts) - 1):
        first = count
        for at in range(firsts[zone], firsts[zone + 1]):
            own = patch[cells[at]]
            if places[own] < first:
                places[own], zones[count], patches[count] = count, zone, own
                count += 1
            held[places[own]] += shares[at] * people[cells[at]]
            covered[places[own]] += shares[at]
    return zones[:count], patches[:count], held[:count], covered[:count]


def tails(drawn: Array) -> Array:
    """The 5th and 95th percentiles as [low and high, zone], from [zone, draw].

    They are `np.quantile`'s, which takes several times as long as this sort.
    """
    below, beyond = np.divmod(np.multiply(TAILS, DRAWS - 1), 1)
    low, high = np.sort(drawn).T[[below.astype(int), below.astype(int) + 1], :]
    return low + beyond[:, None] * (high - low)


def widened(estimates: Array, ends: Array, variances: Array) -> Array:
    """A group's intervals as [low and high, zone], with a further log-normal error in its share.

    The SQL function `population_interval` does the same for a polygon.
    """
    variances, floor = np.fmin(variances, NORMAL_TAIL**2), 1e-9
    logs = np.log(np.fmax(ends, floor) / np.fmax(estimates, floor))
    reach = np.sqrt(logs**2 + NORMAL_TAIL**2 * variances) * [[-1], [1]]
    wider = estimates * np.exp(reach - variances / 2)
    return np.array([np.fmin(ends[0], wider[0]), np.fmax(ends[1], wider[1])])


def _slopes(starts: Array, lengths: Array, tables: Array, count: int) -> sparse.csr_array:
    """The [patch, knot] matrix that turns `count` tables of curves, end to end, into each patch's
    mean slope. `tables` numbers the table of each patch."""
    ends = np.clip([starts, starts + lengths], 0, 1) * KNOTS
    below = np.minimum(ends.astype(int), KNOTS - 1)
    signed = np.array([[-1], [1]]) / np.where(lengths > 0, lengths, np.inf)
    values = np.vstack([signed * (below + 1 - ends), signed * (ends - below)]).T
    knots = (np.vstack([below, below + 1]) + tables * (KNOTS + 1)).T
    layout = values.ravel(), knots.ravel(), 4 * np.arange(len(starts) + 1)
    return sparse.csr_array(layout, (len(starts), count * (KNOTS + 1)))


@cache
def _blocks(size: int) -> Array:
    row, col = np.divmod(np.arange(size * size), size)
    return row // BLOCK * BLOCK + col // BLOCK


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
