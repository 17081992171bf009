"""The field of residuals: what the counts of nearby zones say that the layers do not.

Each counted zone's ln(census / weight) is taken for the mean, over its land, of a Gaussian process
with an exponential kernel, plus noise. Any place is kriged from its nearest counted zones alone, so
the work grows only in step with their number.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse
from scipy.spatial import KDTree

from ecumene.geo.grid import Array
from ecumene.workflows.population.methods.draws import HOUSEHOLD

POINTS = 8  # that stand for a zone's land
NEAREST = 20  # zones, from which a place is kriged
RANGES = (0.5, 1, 2, 4, 8)  # of the kernel, in spacings of the zones nearby
NOISES = (0.03, 0.1, 0.3, 1, 3)  # variances, as multiples of the field's
MOST_TESTED = 400  # zones, on which the range and the noise are chosen
FEW_PEOPLE = 50  # in a zone with so many, chance doubles the noise
OUTLIER = 2  # robust deviations, at which a residual is clipped
BLENDED = 12  # points, between which a cell's value is interpolated
STRIDES = 4, 16  # the fewest and most cells between the nodes at which that is done


def zone_points(zones: Array, amounts: Array, places: Array, count: int = POINTS) -> Array:
    """Places that each stand for an equal part of a zone's amount, as [zone, point, 2].

    Args:
        zones: [cell], numbered from 0 without gaps, and in order.
        amounts: [cell], above 0.
        places: [cell, column and row].
        count: The points in each zone.
    """
    along = np.cumsum(amounts / np.bincount(zones, amounts)[zones])
    steps = (np.arange((zones[-1] + 1) * count) + 0.5) / count
    return places[np.searchsorted(along, steps)].reshape(-1, count, 2).astype(float)


def log_ratios(people: Array, predicted: Array) -> Array:
    """ln(people / predicted), with a household added to both so that an empty zone has one."""
    return np.log((people + HOUSEHOLD) / (predicted + HOUSEHOLD))


def clipped(residuals: Array) -> Array:
    """Residuals less their median, and no wilder than `OUTLIER` robust deviations."""
    residuals = residuals - np.median(residuals)
    return residuals.clip(-wildest(residuals), wildest(residuals))


def wildest(residuals: Array) -> float:
    """`OUTLIER` robust deviations of residuals about 0."""
    return float(OUTLIER * 1.4826 * np.median(np.abs(residuals)))


class ResidualField(NamedTuple):
    """ln(a factor on the weights), known at some places and smooth between them."""

    places: Array  # [point, column and row], in the grid's cells
    values: Array

    def at(self, places: Array, tree: KDTree | None = None) -> Array:
        """The field at [place, column and row]."""
        return self.blending(places, tree) @ self.values

    def blending(self, places: Array, tree: KDTree | None = None) -> sparse.csr_array:
        """[place, point], each point's say. That fades to 0 as the point leaves the nearest ones,
        so the field has no steps."""
        nearest = range(1, min(BLENDED, len(self.values)) + 1)
        distances, near = (tree or KDTree(self.places)).query(places, nearest)
        say = (1 - (distances / (distances[:, -1:] + 1e-3)) ** 2) ** 2
        say /= say.sum(axis=1, keepdims=True)
        layout = near.ravel(), np.arange(len(places) + 1) * len(nearest)
        return sparse.csr_array((say.ravel(), *layout), (len(places), len(self.values)))


class FieldFactors:
    """exp(a field) in every cell, by way of nodes that lie well within its points' reach."""

    def __init__(self, field: ResidualField) -> None:
        self.field, self.tree = field, KDTree(field.places)
        some = field.places[:: len(field.places) // 1000 + 1]
        reach = np.median(self.tree.query(some, [min(BLENDED, self.tree.n)])[0])
        self.stride = int(np.clip(reach / 3, *STRIDES))

    def __call__(self, corner: Array, size: int) -> Array:
        """[row, column], for a square of cells from a `corner` column and row."""
        cells = corner[:, None] + np.arange(size)
        nodes = corner[:, None] // self.stride + np.arange(size // self.stride + 3)
        lattice = np.stack(np.meshgrid(*nodes), axis=-1).reshape(-1, 2) * self.stride
        values = self.field.at(lattice, self.tree).reshape(nodes.shape[1], -1).astype(np.float32)
        gaps = np.abs(cells[:, :, None] / self.stride - nodes[:, None])
        across, down = np.fmax(1 - gaps, 0).astype(np.float32)
        return np.exp(down @ values @ across.T)


class Kernels(NamedTuple):
    """Mean correlations for some zones."""

    among: Array  # [zone, neighbour, neighbour]
    toward: Array  # [zone, neighbour, the zone's own point]
    within: Array  # [zone]


class Kriging:
    """The process that best predicts each counted zone's residual from its neighbours'."""

    def __init__(self, points: Array, people: Array, residuals: Array) -> None:
        """`points` is from `zone_points`. There must be at least two zones."""
        self.points, self.residuals = points, residuals
        self.noises = 1 + FEW_PEOPLE / np.fmax(people, 1)
        self.tree = KDTree(centres := points.mean(axis=1))
        gaps = self.tree.query(centres, range(2, min(5, len(points)) + 1))[0].mean(axis=1)
        self.spacings = np.fmax(gaps, 1)
        self._tested = np.arange(0, len(points), len(points) // MOST_TESTED + 1)
        self.range, self.noise = self._likeliest()

    def left_out(self) -> Array:
        """Each counted zone's residual, as the other zones predict it."""
        near = self._others(np.arange(len(self.points)))
        return self._kriged(self.points, near, self.residuals).mean(axis=1)

    def field(self, points: Array) -> ResidualField:
        """The field over the zones with these points, whether they are counted or not."""
        values = self._kriged(points, self.nearest(points), self.residuals)
        return ResidualField(points.reshape(-1, 2), values.ravel())

    def means(self, points: Array, residuals: Array) -> Array:
        """The mean field of some zones as [zone, draw], had the residuals been [counted, draw]."""
        return self._kriged(points, self.nearest(points), residuals).mean(axis=1)

    def spread(self, residuals: Array, say: Array) -> float:
        """The process's standard deviation, by the left-out errors of zones with so much say."""
        near = self._others(tested := self._tested)
        kernels = self._kernels(self.points[tested], near, self.range)
        errors, variances = self._predicted(tested, near, kernels, self.noise, residuals)
        return float(np.sqrt(np.average(errors**2 / variances, weights=say[tested] + 1e-12)))

    def nearest(self, points: Array) -> Array:
        """[zone, neighbour], the counted zones from which each of some zones is kriged."""
        return self.tree.query(points.mean(axis=1), range(1, min(NEAREST, self.tree.n) + 1))[1]

    def _others(self, zones: Array) -> Array:
        near = self.nearest(self.points[zones])
        order = np.argsort(near == zones[:, None], axis=1, kind="stable")
        return np.take_along_axis(near, order[:, :-1], axis=1)

    def _kriged(self, points: Array, near: Array, residuals: Array) -> Array:
        """[zone, point, any further axis of the residuals], in batches to bound the memory."""
        parts = []
        for at in np.array_split(np.arange(len(points)), len(points) // 1000 + 1):
            among, toward, _ = self._kernels(points[at], near[at], self.range)
            say = self._say(among, toward, near[at], self.noise)
            parts.append(np.einsum("znp,zn...->zp...", say, residuals[near[at]]))
        return np.concatenate(parts)

    def _kernels(self, points: Array, near: Array, spacings: float) -> Kernels:
        ranges = spacings * self.spacings[near].mean(axis=1)
        return Kernels(*_correlations(points, self.points, near, ranges))

    def _say(self, among: Array, toward: Array, near: Array, noise: float) -> Array:
        noises = noise * self.noises[near][:, None] * np.eye(near.shape[1])
        return np.linalg.solve(among + noises, toward)

    def _predicted(
        self, zones: Array, near: Array, kernels: Kernels, noise: float, residuals: Array
    ) -> tuple[Array, Array]:
        """Some counted zones' errors when each is left out, and the variances that are expected."""
        toward = kernels.toward.mean(axis=2, keepdims=True)
        say = self._say(kernels.among, toward, near, noise)[..., 0]
        variances = kernels.within + noise * self.noises[zones] - (say * toward[..., 0]).sum(axis=1)
        return residuals[zones] - (say * residuals[near]).sum(axis=1), variances

    def _likeliest(self) -> tuple[float, float]:
        """The range and noise under which left-out residuals are likeliest. Few zones say little
        of either, so both are drawn toward the middle of their choices."""
        near, costs = self._others(tested := self._tested), {}
        kernels = {x: self._kernels(self.points[tested], near, x) for x in RANGES}
        for choice in itertools.product(RANGES, NOISES):
            errors, variances = self._predicted(
                tested, near, kernels[choice[0]], choice[1], self.residuals
            )
            scale = (errors**2 / variances).mean() + 1e-12
            prior = np.log(np.divide(choice, [np.median(RANGES), np.median(NOISES)])) ** 2
            costs[choice] = np.log(scale * variances).sum() + prior.sum()
        return min(costs, key=costs.__getitem__)


@njit(nogil=True, cache=True, fastmath=True)
def _correlations(
    own: Array, points: Array, near: Array, ranges: Array
) -> tuple[Array, Array, Array]:
    zones, count = near.shape
    among, toward = np.empty((zones, count, count)), np.empty((zones, count, POINTS))
    within = np.zeros(zones)
    for zone in range(zones):
        for point in range(POINTS):
            within[zone] += _toward(own[zone], own[zone, point], ranges[zone]) / POINTS
        for one in range(count):
            theirs = points[near[zone, one]]
            for point in range(POINTS):
                toward[zone, one, point] = _toward(theirs, own[zone, point], ranges[zone])
            for other in range(one + 1):
                total = 0.0
                for point in range(POINTS):
                    total += _toward(theirs, points[near[zone, other], point], ranges[zone])
                among[zone, one, other] = among[zone, other, one] = total / POINTS
    return among, toward, within


@njit(nogil=True, cache=True, fastmath=True, inline="always")
def _toward(points: Array, place: Array, reach: float) -> float:
    total = 0.0
    for point in range(POINTS):
        gap = np.sqrt((points[point, 0] - place[0]) ** 2 + (points[point, 1] - place[1]) ** 2)
        total += np.exp(-gap / reach)
    return total / POINTS
