"""Potential accessibility: ln Σ mass × (distance + 1 km)^−1.5, over the whole grid."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from ecumene.geo.grid import Array

DECAY = 1.5
NEARBY_KM, NEARBY_MINUTES = 1.0, 2.0  # added to every trip, so that no place weighs infinitely
BLOCK_METRES = 1000


class Potential(NamedTuple):
    blocks: Array
    factor: int  # cells along each side of a block

    def at(self, rows: Array, cols: Array) -> Array:
        """Interpolated between the centres of the blocks."""
        places = [(index + 0.5) / self.factor - 0.5 for index in (rows, cols)]
        return ndimage.map_coordinates(self.blocks, places, np.float32, order=1, mode="nearest")


def potential(mass: Array, sides: tuple[float, float]) -> Potential:
    """From people, or residential cells, on cells whose width and height in metres are `sides`."""
    factor = max(round(BLOCK_METRES / max(sides)), 1)
    starts = np.arange(0, mass.shape[1], factor)
    bands = (mass[row : row + factor].sum(0, float) for row in range(0, len(mass), factor))
    blocks = np.array([np.add.reduceat(band, starts) for band in bands])
    down, across = (
        np.arange(1 - count, count) * factor * side / 1000
        for count, side in zip(blocks.shape, sides[::-1], strict=True)
    )
    weights = (np.hypot(down[:, None], across) + NEARBY_KM) ** -DECAY
    reached = signal.fftconvolve(weights, blocks, "valid")
    return Potential(np.log(np.maximum(reached, weights.min())), factor)


def from_travel_time(minutes: Array) -> Array:
    """The same for one destination, which is `minutes` away."""
    return -DECAY * np.log(minutes + NEARBY_MINUTES)
