"""Polygons, lines or points, checked and tiled onto a grid."""

from collections.abc import Iterator

import numpy as np

from ecumene.common.problems import InputError
from ecumene.common.progress import say
from ecumene.geo.bands import Placed
from ecumene.geo.grid import Grid, Tile, Window
from ecumene.geo.kinds import SPEED
from ecumene.geo.rasterize import window_tiles
from ecumene.ingest.features import feature_batches
from ecumene.ingest.readers.batches import Request
from ecumene.ingest.sources import Source
from ecumene.ingest.tiling.base import Tiles, Tiling
from ecumene.ingest.tiling.feature_values import MEASURES, FeatureValues
from ecumene.ingest.tiling.reading import SHARED_KEYS, Reading
from ecumene.study.base import Use
from ecumene.study.layers import FileLayer

ASTRAY = 0.001  # a smaller share of a count may lie off the grid without a note

ROW_IN_CELLS = 50  # the work of a feature, so that a full batch counts as a large layer

Readings = dict[tuple[object, ...], Reading]


class FeatureTiling(Tiling):
    """Layers that are made with the same `readings` share one pass over each source."""

    values_type = FeatureValues

    def __init__(
        self, source: Source, spec: FileLayer, use: Use = Use.NONE, readings: Readings | None = None
    ) -> None:
        super().__init__(source, spec, use)
        self._check_keys()
        key = source, *(getattr(spec, name) for name in sorted(SHARED_KEYS))
        self.reading = ({} if readings is None else readings).setdefault(key, Reading(source, spec))
        self.values = self.values_type(source, spec, use)
        self.reading.join(self.values)

    def inspect(self) -> int:
        columns = [x for x in self.values.columns if x not in MEASURES]
        first = next(feature_batches(self.source, Request(self.spec, columns, narrow=True)))
        return ROW_IN_CELLS * (first.total or len(first.table))

    def of_any_feature(self) -> "FeatureTiling | None":
        """A count of all the source's features, if this layer takes only some of them."""
        if not (self.spec.value or self.spec.where):
            return None
        unset = dict.fromkeys(["value", "classes", "min", "max", "speeds", "unit"])
        keys = {**unset, "kind": "extensive", "where": dict[str, list[str]]()}
        return FeatureTiling(self.source, self.spec.model_copy(update=keys))

    def _tiles(self, grid: Grid) -> Tiles:
        windows, values = self.windows(grid), self.values
        values.finish(grid, self.reading.skipped > 0)
        self.found_classes, self.values_seen = values.found_classes, values.values_seen
        found, placed = False, 0.0
        for tile, cells in window_tiles(self._kept(windows), self.kind, grid, self.reading.run):
            found = True
            placed += np.nansum(cells, dtype=float) if self.kind.is_count else 0
            yield tile, cells
        if found and self.kind.is_count:
            self.note_astray(placed)
        # A class may be absent in one year of a series. The file still has to lie on the grid.
        if not found and (anything := self.of_any_feature()) and any(anything._tiles(grid)):
            inside = grid.inside(grid.window(Tile(0, 0)))
            yield Tile(0, 0), np.where(inside, self.kind.fill, np.nan).astype(np.float32)

    def windows(self, grid: Grid) -> Iterator[tuple[Window, Placed]]:
        return self.reading.windows(self.values, grid)

    def note_astray(self, placed: float) -> None:
        astray = self.values.total - placed
        if Use.AMOUNT in self.use and astray > ASTRAY * self.values.total:
            say(
                f"{astray:,.0f} of the {self.values.total:,.0f} {self.values.unit} in "
                f"{self.name} lie off the grid, and are left out"
            )

    def _kept(self, windows: Iterator[tuple[Window, Placed]]) -> Iterator[tuple[Window, Placed]]:
        """Among footprints, a line or point is one that has collapsed, or was never drawn."""
        *flat, polygons = self.values.by_dimension
        by_area = self.use & (Use.AMOUNT | Use.HEIGHT) and not (
            self.kind.is_count or self.spec.buffer or self.kind is SPEED
        )
        if least := 2 if by_area and 0 < sum(flat) <= polygons else 0:
            say(f"{sum(flat):,} lines or points among the polygons of {self.name} cover nothing")
        for window, placed in windows:
            yield (
                window,
                placed.take(~np.isnan(placed.values) & (placed.outlines.dimensions >= least)),
            )

    def _check_keys(self) -> None:
        spec, kind = self.spec, self.kind
        if spec.band or spec.bands:
            raise InputError(f"{self.name} is not a raster, so it has no bands")
        if spec.missing:
            raise InputError(f"{self.name} is not a raster, so `missing` does not apply")
        if spec.value is None and (spec.classes or not (kind.is_count or kind.is_share)):
            raise InputError(f"name the column of {self.name} to use in `value`")
        if spec.value and kind.is_share and not spec.classes:
            raise InputError("a cover of features takes `value` only together with `classes`")
        if (spec.min is not None or spec.max is not None) and (spec.classes or not spec.value):
            raise InputError("`min` and `max` limit the numbers in `value`, and there are none")
