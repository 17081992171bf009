"""What a network is given of an image: its bands on a logarithmic scale, and their ratios."""

import itertools
from typing import Annotated, Self

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from ecumene.geo.grid import Array
from ecumene.study.base import Positive, Settings

Finite = Annotated[float, Field(allow_inf_nan=False)]


class Scaling(Settings):
    """A band becomes (asinh(value / knee) − mean) / spread.

    That is a logarithm for all but the darkest cells, so glaring roofs do not swamp the rest.
    """

    knee: Positive
    mean: Finite
    spread: Positive

    @classmethod
    def of(cls, values: Array) -> Self:
        knee = 0.2 * float(np.abs(values).mean(dtype=float)) or 1
        bent = np.arcsinh(values.astype(float) / knee)
        return cls(knee=knee, mean=bent.mean(), spread=bent.std() if np.ptp(bent) else 1)


class Ratio(Settings):
    """The standardised logarithm of one band over another: colour, whatever the brightness."""

    over: int = Field(ge=0)
    under: int = Field(ge=0)
    mean: Finite
    spread: Positive


def band_pairs(bands: int) -> list[tuple[int, int]]:
    """Each band with the next three: all pairs of four bands, and not too many of twelve."""
    return [(a, b) for a, b in itertools.combinations(range(bands), 2) if b - a <= 3]


def ratios_of(pixels: Array, scalings: list[Scaling]) -> list[Ratio]:
    """The ratios that vary among some cells, given as [cell, band]."""
    bent = np.arcsinh(pixels / [scaling.knee for scaling in scalings])
    logs = ((a, b, bent[:, a] - bent[:, b]) for a, b in band_pairs(len(scalings)))
    return [
        Ratio(over=a, under=b, mean=x.mean(), spread=x.std()) for a, b, x in logs if x.std() > 1e-3
    ]


def channels(image: Tensor, scalings: list[Scaling], ratios: list[Ratio]) -> list[Tensor]:
    """From [image, band, row, column]: each band scaled, each ratio, and 1 for no data."""
    bent = []
    for band, scaling in enumerate(scalings):
        values = image[:, band] / scaling.knee
        # asinh, written out because PyTorch's own is not vectorised.
        bent.append(values.square().add_(1).sqrt_().add_(values.abs()).log_().copysign_(values))
    logs = [*bent, *(bent[ratio.over] - bent[ratio.under] for ratio in ratios)]
    norms: list[Scaling | Ratio] = [*scalings, *ratios]
    scaled = [
        x.sub_(norm.mean).div_(norm.spread).nan_to_num_(0)
        for x, norm in zip(logs, norms, strict=True)
    ]
    return [*scaled, image[:, 0].isnan().to(torch.float32)]
