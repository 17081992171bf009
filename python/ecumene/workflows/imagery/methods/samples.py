"""The blocks of cells that a network learns from, and the crops that are drawn from them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ecumene.geo.grid import Array

MARGIN = 16  # cells of context around a block
MIDDLE = ..., slice(MARGIN, -MARGIN), slice(MARGIN, -MARGIN)
CROP = 2 * MARGIN
BRIGHTNESS, TINT = 0.06, 0.02  # the spread of a crop's random gain, in all bands and in each


class Blocks(NamedTuple):
    """Small windows of the image, whose middles belong to one split."""

    images: Array  # [block, band, row, column]
    labels: Array  # [block, output, row, column]: all labels together, then each file's; or NaN
    in_split: Array  # [block, row, column]: a margin may reach into another split

    def middles(self) -> tuple[Array, Array]:
        """The labelled cells without the margins, so each once: [cell, band] and [cell]."""
        labels = self.labels[:, 0][MIDDLE]
        known = ~np.isnan(labels)
        return np.moveaxis(self.images[MIDDLE], 1, -1)[known], labels[known]


class Samples(NamedTuple):
    """All that training sees. In the place of a test cell there is no data, not even the image."""

    train: Blocks
    validation: Blocks


class Crops:
    """Draws batches from the training cells, or from those and the validation cells."""

    def __init__(self, samples: Samples, with_validation: bool) -> None:
        splits = list(samples) if with_validation else [samples.train]
        self._blocks = [block for split in splits for block in zip(*split, strict=True)]
        self._with_validation, self._bands = with_validation, samples.train.images.shape[1]

        # Built land is rare and holds most of the error, so its blocks are drawn more often.
        labels = np.concatenate([split.labels[:, 0][MIDDLE] for split in splits])
        built, known = np.nansum(labels, (1, 2), float), (~np.isnan(labels)).sum((1, 2))
        chances = built / (built.sum() or 1) + 0.5 * known / known.sum()
        self._chances = chances / chances.sum()

    def draw(
        self, count: int, random: np.random.Generator, tinted: bool, turned: bool
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Images and labels as in `Blocks`, and the 2 × 2 matrix by which each crop is turned."""
        drawn = [self._blocks[x] for x in random.choice(len(self._blocks), count, p=self._chances)]
        images, labels, in_split = map(np.stack, zip(*drawn, strict=True))
        if not self._with_validation:
            labels = np.where(in_split[:, None], labels, np.nan)
        if tinted:
            tints = random.normal(0, TINT, (count, self._bands, 1, 1))
            images *= np.exp(tints + random.normal(0, BRIGHTNESS, (count, 1, 1, 1)))
        turns = _turns(count, random) if turned else torch.eye(2).expand(count, 2, 2)
        side = images.shape[-1]
        centres = MARGIN + random.integers(side - CROP, size=(count, 1, 1, 2), endpoint=True)
        steps = torch.arange(CROP) + 0.5 - MARGIN
        offsets = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=-1)
        places = 2 * (offsets @ turns[:, None] + torch.from_numpy(centres)) / side - 1
        crops = functional.grid_sample(
            torch.from_numpy(np.concatenate([images, labels], axis=1)),
            places,
            "bilinear" if turned else "nearest",
            padding_mode="border",
            align_corners=False,
        )
        crops.masked_fill_((places.abs() > 1).any(-1)[:, None], np.nan)  # beyond the block
        return crops[:, : self._bands], crops[:, self._bands :], turns


def _turns(count: int, random: np.random.Generator) -> Tensor:
    """Rotations by any angle, half of them mirrored."""
    angles, mirror = random.uniform(0, 2 * np.pi, count), random.choice([1, -1], count)
    cos, sin = np.cos(angles), np.sin(angles)
    matrices = np.stack([cos, sin, -mirror * sin, mirror * cos], axis=1)
    return torch.from_numpy(matrices).float().reshape(count, 2, 2)
