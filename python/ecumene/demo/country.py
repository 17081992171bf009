"""A generated island whose towns grow year by year, and whose true population is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pyproj import CRS
from scipy import ndimage, spatial

from ecumene.geo.grid import Array, Grid

FIRST_YEAR, LAST_YEAR = 2000, 2020
TOWNS, WARDS, DISTRICTS = 14, 400, 36


@dataclass(frozen=True)
class Country:
    """Arrays on `grid`. Buildings are described as they stand in LAST_YEAR."""

    grid: Grid
    land: Array
    elevation: Array  # metres
    towns: Array  # the row and column of each centre
    roads: Array
    year_built: Array  # 0 if never; FIRST_YEAR if by then
    fraction: Array  # the share of the cell under buildings
    height: Array  # metres
    industrial: Array
    capacity: Array  # the people that the cell holds in LAST_YEAR
    ward: Array  # numbered from 1, with 0 at sea
    district_of_ward: Array

    @cached_property
    def district(self) -> Array:
        return self.district_of_ward[self.ward]

    def built(self, year: int) -> Array:
        return (self.year_built > 0) & (self.year_built <= year)

    def people(self, year: int) -> Array:
        """The true people of each cell. Homes fill up a little each year."""
        return np.rint(self.capacity * self.built(year) * 1.004 ** (year - LAST_YEAR))


def smooth_noise(random: np.random.Generator, shape: tuple[int, ...], cells: float) -> Array:
    """Noise with a standard deviation of 1, in blobs of about `cells` across."""
    noise = ndimage.gaussian_filter(random.standard_normal(shape), cells)
    return noise / noise.std()


def generate(seed: int = 2026) -> Country:
    random = np.random.default_rng(seed)
    # Open ocean in the South Atlantic, so that nobody takes it for a real place.
    grid = Grid(CRS(32728).to_wkt(), 480_000, 7_020_000, 100, 100, 400, 320)
    shape = (grid.height, grid.width)
    row, col = np.indices(shape)

    outward = np.hypot(row / grid.height - 0.5, col / grid.width - 0.5)
    relief = 0.41 - outward + 0.03 * smooth_noise(random, shape, 14)
    land = ndimage.binary_fill_holes(relief > 0)
    elevation = np.clip(relief, 0, None) * 900 * np.exp(0.5 * smooth_noise(random, shape, 10))
    slope = np.hypot(*np.gradient(elevation, grid.cell_width))

    sites = np.argwhere(land & (relief > 0.03) & (slope < np.median(slope[land])))
    towns = _spread_out(sites, random)
    roads = _roads(towns, shape) & land
    pull = sum(
        rank**-0.25 * np.exp(-np.hypot(row - r, col - c) / (24 * rank**-0.5))
        for rank, (r, c) in enumerate(towns, 1)
    )
    appeal = (
        pull
        + 0.12 * np.exp(-ndimage.distance_transform_edt(~roads) / 2)
        - 0.6 * slope
        + 0.05 * smooth_noise(random, shape, 3)
        + 0.035 * random.standard_normal(shape)
        + 0.3 * np.clip(smooth_noise(random, shape, 1.5) - 1.8, 0, None)  # villages
    )
    year_built = _years_built(np.where(land, appeal, -np.inf))
    built = year_built > 0

    # Works stand in blocks on the edges of towns: wide, low and empty at night.
    industrial = built & (smooth_noise(random, shape, 3) > 1.1) & (pull > 0.15) & (pull < 0.6)
    fraction = np.where(industrial, 0.55, 0.05 + 0.4 * pull) * random.lognormal(0, 0.25, shape)
    height = np.where(industrial, 9, 4 + 14 * pull**2) * random.lognormal(0, 0.2, shape)
    fraction, height = np.minimum(fraction, 0.9) * built, height * built
    crowding = np.exp(0.15 * smooth_noise(random, shape, 8) + 0.5 * pull) / 600
    capacity = random.poisson(fraction * height * 1e4 * crowding * ~industrial)

    ward, district_of_ward = _zones(land, capacity, random)
    return Country(
        grid, land, elevation, towns, roads, year_built, fraction, height, industrial, capacity,
        ward, district_of_ward,
    )  # fmt: skip


def _spread_out(sites: Array, random: np.random.Generator) -> Array:
    """Each town takes the site, of a few drawn, that is farthest from the towns so far."""
    towns = random.choice(sites, 1)
    while len(towns) < TOWNS:
        drawn = random.choice(sites, 8)
        towns = np.vstack([towns, drawn[spatial.KDTree(towns).query(drawn)[0].argmax()]])
    return towns


def _roads(towns: Array, shape: tuple[int, int]) -> Array:
    """A straight road from each town to the two nearest."""
    roads = np.zeros(shape, bool)
    for town, nearest in zip(towns, spatial.KDTree(towns).query(towns, [2, 3])[1], strict=True):
        for other in towns[nearest]:
            roads[*np.linspace(town, other, 1000).round().astype(int).T] = True
    return roads


def _years_built(appeal: Array) -> Array:
    """The most appealing cells come first: 9% of the land, then 2.5% more cells each year."""
    years = np.arange(FIRST_YEAR, LAST_YEAR + 1)
    counts = 0.09 * np.isfinite(appeal).sum() * 1.025 ** (years - FIRST_YEAR)
    rank = (-appeal).argsort(axis=None, kind="stable").argsort().reshape(appeal.shape)
    return np.append(years, 0)[np.searchsorted(counts, rank)]


def _zones(land: Array, people: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """Wards, smaller where people are dense, and the district that each lies in."""
    cells = np.argwhere(land)
    chance = np.sqrt(people[land]) + 0.7
    representative_cells = random.choice(cells, WARDS, replace=False, p=chance / chance.sum())
    ward = np.zeros(land.shape, np.int32)
    ward[land] = spatial.KDTree(representative_cells).query(cells)[1] + 1
    return ward, np.append(
        0, spatial.KDTree(representative_cells[:DISTRICTS]).query(representative_cells)[1] + 1
    ).astype(np.int32)
