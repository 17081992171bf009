"""Polygons, lines or points, checked and tiled onto a grid."""

from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from pyproj import CRS

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say
from ecumene.geo.grid import Array, Grid, Tile
from ecumene.geo.kinds import CATEGORICAL, COVER, Kind
from ecumene.geo.rasterize import point_tiles, shape_tiles
from ecumene.geo.shapes import shapes_on
from ecumene.ingest.features import read_features
from ecumene.ingest.readers.columns import Table, heading
from ecumene.ingest.tiling.base import Tiles, Tiling
from ecumene.ingest.tiling.lattice import refuse_lattice, squares
from ecumene.ingest.tiling.values import checked
from ecumene.study.base import Use

ASTRAY = 0.001  # a smaller share of a count may lie off the grid without a note

Placer = Callable[[Grid, Array, Kind], Tiles]  # tiles of the features whose value is not NaN


class FeatureTiling(Tiling):
    def inspect(self) -> None:
        self._values(self._features()[0])

    def _tiles(self, grid: Grid) -> Tiles:
        table, place = self._features()
        values, found, placed = self._values(table), False, 0.0
        is_count = Use.AMOUNT in self.use and self.kind.is_count
        for tile, cells in place(grid, values, self.kind):
            found = True
            placed += np.nansum(cells, dtype=float) if is_count else 0
            yield tile, cells
        if found and is_count and (total := np.nansum(values)) - placed > ASTRAY * total:
            say(
                f"{total - placed:,.0f} of the {total:,.0f} in {self.name} lie off the grid, "
                "and are left out"
            )
        # A class may be absent in one year of a series. The file still has to lie on the grid.
        if (
            not found
            and self.spec.value
            and any(True for _ in place(grid, np.ones(len(table)), COVER))
        ):
            inside = grid.inside(grid.window(Tile(0, 0)))
            yield Tile(0, 0), np.where(inside, self.kind.fill, np.nan).astype(np.float32)

    def _features(self) -> tuple[Table, Placer]:
        spec, kind = self.spec, self.kind
        if spec.band or spec.bands:
            raise InputError(f"{self.name} is not a raster, so it has no bands")
        if spec.missing:
            raise InputError(f"{self.name} is not a raster, so `missing` does not apply")
        if spec.value is None and (spec.classes or not (kind.is_count or kind.is_share)):
            raise InputError(f"name the column of {self.name} to use in `value`")
        if spec.value and kind.is_share and not spec.classes:
            raise InputError("a cover of features takes `value` only together with `classes`")
        columns = [spec.value] if spec.value else []
        table, shapes, crs = read_features(self.source, spec, columns)
        if len(missing := table.frame.index[shapely.is_missing(shapes)]):
            say(
                f"These features of {self.name} have no shape, and are left out: {listing(missing)}"
            )
        are_points = (shapely.get_type_id(shapes) <= shapely.GeometryType.POINT).all()
        if spec.cell and not are_points:
            raise InputError(f"`cell` is for points, and {self.name} holds other shapes")
        if spec.cell:
            shapes = squares(shapely.get_x(shapes), shapely.get_y(shapes), spec.cell, spec.anchor)
        elif are_points and not spec.buffer:
            return table, partial(
                self._place_points, shapely.get_x(shapes), shapely.get_y(shapes), crs
            )
        elif not (kind.is_count or spec.buffer):
            shapes = self._with_area(shapes)
        return table, partial(self._place_shapes, shapes, crs)

    def _place_points(
        self, x: Array, y: Array, crs: CRS, grid: Grid, values: Array, kind: Kind
    ) -> Tiles:
        self.note_datum(crs, grid)
        keep = ~np.isnan(values + x)
        stored = x[keep], y[keep]
        cells = grid.to_cells(*stored, crs)
        if Use.PLACING in self.use and self.spec.cell is None:
            refuse_lattice(self.name, stored, cells, grid)
        return point_tiles(*cells, values[keep], kind, grid)

    def _place_shapes(
        self, shapes: Array, crs: CRS, grid: Grid, values: Array, kind: Kind
    ) -> Tiles:
        self.note_datum(crs, grid)
        keep = ~np.isnan(values) & ~shapely.is_missing(shapes)
        placed = shapes_on(grid, shapes[keep], crs, self.spec.buffer, by_area=not kind.is_count)
        return shape_tiles(placed, values[keep], kind, grid)

    def _with_area(self, shapes: Array) -> Array:
        """Among footprints, a line or point is one that has collapsed, or was never drawn."""
        dimensions = shapely.get_dimensions(shapes)
        flat = (dimensions == 0) | (dimensions == 1)
        if self.use & (Use.AMOUNT | Use.HEIGHT) and 0 < flat.sum() <= (dimensions == 2).sum():
            say(f"{flat.sum():,} lines or points among the polygons of {self.name} cover nothing")
            return np.where(flat, np.array(None), shapes)
        return shapes

    def _values(self, table: Table) -> Array:
        """Each feature's value; NaN for one that is left out."""
        spec = self.spec
        if spec.value is None:
            return np.full(len(table), spec.scale or 1.0)
        if spec.classes:
            return np.where(self._in_classes(table, spec.value, spec.classes), 1, np.nan)
        try:
            values = table.numbers(spec.value)
        except InputError as error:
            if self.kind is not CATEGORICAL:
                raise
            raise InputError(
                f"{error}. For named classes, use `kind: cover` and `classes`."
            ) from None
        values = table.marked(spec.value, spec.nodata, spec.zero)
        values = checked(values, spec, self.use, self.source)
        if blank := np.isnan(values).sum():
            say(f"{blank:,} features of {self.name} have no `{spec.value}`, and are left out")
        return values

    def _in_classes(self, table: Table, column: str, classes: list[float | str]) -> Array:
        """Also points out values that miss a class only by letter case, spacing or a full stop."""
        self.found_classes = {x for x in classes if table.among(column, [x]).any()}
        chosen = table.among(column, classes)
        self.values_seen = set(table.texts(column)) - {""}
        wanted = {heading(x).rstrip(".") for x in classes if isinstance(x, str)}
        others = self.values_seen.difference(classes) if wanted else set()
        if near := sorted(x for x in others if heading(x).rstrip(".") in wanted):
            say(
                f"`{column}` in {self.name} also holds {listing(f'`{x}`' for x in near)}, "
                "which is left out. If it is the same class, add it to `classes`."
            )
        return chosen
