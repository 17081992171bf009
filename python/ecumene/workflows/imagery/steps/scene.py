"""The stored image and its labels, read window by window."""

from collections.abc import Iterator

import numpy as np

from ecumene.db.session import Session, TileReader
from ecumene.geo.grid import Array, Tile, Window
from ecumene.workflows.imagery.tables import TEST_AREA, ImageryPlan, part_layer

LABEL_WINDOW = 512  # cells a side: a whole number of patches of any size


class Scene:
    """One year's image, by default the labelled one, with `bands` in the order given."""

    def __init__(
        self, session: Session, tiles: str, year: int | None = None, bands: list[str] | None = None
    ) -> None:
        assert session.study.imagery is not None
        self.settings = session.study.imagery
        self.plan = plan = session.plan(ImageryPlan)[0]
        self.grid = session.grids[plan.grid_id]
        names = [plan.band_layers[plan.bands.index(band)] for band in bands or plan.bands]

        def readers(names: list[str], year: int | None) -> list[TileReader]:
            return [session.reader(tiles, session.layers.at(name, year)) for name in names]

        self._bands = readers(names, year or plan.year)
        self._year = year or plan.year
        kinds = [session.layers.at(name).kind for name in plan.exclude_layers]
        self._excluded = list(zip(readers(plan.exclude_layers, self._year), kinds, strict=True))
        self.parts = [None, *self.settings.label_parts]  # None is all of the labels
        self._shapes = readers([part_layer(x) for x in self.parts] if plan.patch else [], None)
        self._rasters = readers(plan.raster_layers, None)
        self._test_area = readers([TEST_AREA] if plan.patch else [], None)
        self.rivals = readers(plan.rival_layers, plan.year)

    @property
    def labelled_tiles(self) -> set[Tile]:
        each = [set(layer.stored) for layer in (*self._shapes, *self._rasters)]
        return set.intersection(*each) if each else set()

    def has_data(self, window: Window) -> bool:
        return not self._bands[0].stored.isdisjoint(self.grid.tiles(window))

    def image(self, window: Window) -> Array:
        """[band, row, column] less the offset. An excluded or incomplete cell is NaN in all."""
        image = np.stack([band.read(window) for band in self._bands])
        unknown = np.isnan(image).any(axis=0)
        for layer, kind in self._excluded:  # any cloud at all spoils a cell
            unknown |= kind.as_of(layer.read(window), self._year) > 0
        image -= self.settings.offset
        image[:, unknown] = np.nan
        return image

    def labels(self, window: Window) -> Array:
        """[part, row, column]: the share under shapes plus the rasters' fractions, at most 1."""
        labels = np.stack([layer.read(window) for layer in self._shapes])
        for layer, part in zip(self._rasters, self.plan.raster_parts, strict=True):
            labels[[x in (None, part) for x in self.parts]] += layer.read(window)
        return np.where(np.isnan(labels[0]), np.nan, np.minimum(labels, 1))

    def labelled(self, window: Window) -> tuple[Array, Array, Array]:
        """The image; the labels, unknown wherever it is; and the cells that touch the test area."""
        image = self.image(window)
        labels = np.where(np.isnan(image[0]), np.nan, self.labels(window))
        return image, labels, self._test_area[0].read(window) > 0

    def labelled_windows(self) -> Iterator[Window]:
        """Windows of whole patches that together hold every label."""
        stored = self.labelled_tiles
        return (x for x in self.windows(LABEL_WINDOW) if not stored.isdisjoint(self.grid.tiles(x)))

    def windows(self, side: int) -> list[Window]:
        """Squares that cover the grid, row by row, less those without any image."""
        rows, cols = range(0, self.grid.height, side), range(0, self.grid.width, side)
        squares = (Window(row, col, side, side) for row in rows for col in cols)
        return [window for window in squares if self.has_data(window)]
