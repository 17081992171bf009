"""Raster files side by side on one lattice, read as one."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from affine import Affine

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array, Window

ALIGNED = 0.01  # cells by which a file's corner may miss the first file's lattice


class Mosaic:
    """Where each file lies in the whole, whose first cell `transform` places."""

    def __init__(self, parts: Iterable[tuple[Path, rasterio.DatasetReader]]) -> None:
        self.paths: list[Path] = []
        boxes = []
        for path, part in parts:
            if not self.paths:
                first, wanted = part.transform, _shared(part)
            self.paths.append(path)
            place, steps = ~first @ part.transform, [(0, 0), (part.width, 0), (0, part.height)]
            found = np.array([place @ step for step in steps])
            col, row = corner = np.rint(found[0]).astype(int)
            boxes.append((row, col, part.height, part.width))
            unlike = [key for key, value in _shared(part).items() if value != wanted[key]]
            if abs(found - corner - steps).max() > ALIGNED:
                unlike.append("cell size or alignment")
            if unlike:
                raise InputError(
                    f"{self.paths[0].name} and {path.name} are not tiles of one raster: they "
                    f"differ in {unlike[0]}. Narrow the wildcard, or warp them to one grid."
                )
        self._boxes = np.array(boxes)
        top, left = self._boxes[:, :2].min(axis=0).tolist()
        self._boxes[:, :2] -= top, left
        self.height, self.width = (self._boxes[:, :2] + self._boxes[:, 2:]).max(axis=0).tolist()
        self.transform = first @ Affine.translation(left, top)

    def parts(self, window: Window) -> Iterator[tuple[Path, Window, tuple[slice, slice]]]:
        """Each file that a window meets, with their overlap in the file and in the window."""
        starts, ends = self._boxes[:, :2], self._boxes[:, :2] + self._boxes[:, 2:]
        meets = (starts < np.add(window[:2], window[2:])) & (ends > window[:2])
        for at in np.flatnonzero(meets.all(axis=1)):
            place = Window(*self._boxes[at].tolist())
            part = window.clipped(place)
            within = part._replace(row=part.row - place.row, col=part.col - place.col)
            yield self.paths[at], within, window.overlap(place)

    def read(self, window: Window, read: Callable[[Path, Window], Array]) -> Array:
        """The files' cells merged, with NaN where none has data. They must agree on the rest."""
        if len(self.paths) == 1:
            return read(self.paths[0], window)
        parts = [(path, read(path, within), at) for path, within, at in self.parts(window)]
        dtype = np.result_type(np.float32, *(values for _, values, _ in parts))
        cells, owners = np.full(window[2:], np.nan, dtype), np.zeros(window[2:], int)
        for number, (path, values, at) in enumerate(parts):
            if (clash := abs(values - cells[at]) > 1e-6 * abs(values)).any():
                raise InputError(
                    f"{parts[owners[at][clash][0]][0].name} and {path.name} overlap with different "
                    f"values, such as {cells[at][clash][0]:.7g} and {values[clash][0]:.7g}. "
                    "Narrow the wildcard or, if one of these marks missing data, set `nodata`."
                )
            known = ~np.isnan(values)
            cells[at][known], owners[at][known] = values[known], number
        return cells


def _shared(part: rasterio.DatasetReader) -> dict[str, Any]:
    return {"CRS": part.crs, "bands": part.count, "scale": part.scales, "offset": part.offsets}
