"""The blocks of cells that a network learns from."""

from typing import NamedTuple

import numpy as np

from ecumene.geo.grid import Array

MARGIN = 16  # cells of context around a block


class Blocks(NamedTuple):
    """Small windows of the image, whose labels are NaN outside one split."""

    images: Array  # [block, band, row, column]
    labels: Array  # [block, row, column]

    def middles(self) -> tuple[Array, Array]:
        """The labelled cells without the margins, so each once: [cell, band] and [cell]."""
        labels = self.labels[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
        images = self.images.transpose(0, 2, 3, 1)[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
        return images[~np.isnan(labels)], labels[~np.isnan(labels)]


class Samples(NamedTuple):
    """All that training sees. In the place of a test cell there is no data, not even the image."""

    train: Blocks
    validation: Blocks
