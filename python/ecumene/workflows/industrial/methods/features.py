"""What the classifier sees of a built cell: its buildings, and those in windows around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecumene.geo.focal import summed_area
from ecumene.geo.grid import Array, Grid, Tile, Window
from ecumene.geo.metres import cell_sides, halo_for
from ecumene.workflows.industrial.methods.windows import box_means, box_medians

LAYERS = ("fraction", "height", "area", "volume")
SCALED_LAYERS = ("fraction", "height", "volume")  # area would only repeat fraction
STATISTICS = ("mean", "median", "std")


class Windows(NamedTuple):
    """The sides of the square windows, in metres."""

    window: float  # for the mean, median and standard deviation
    scales: list[float]  # for further means
    layers: Sequence[str] = ()  # further layers, each with its value and its mean in every window

    @property
    def names(self) -> list[str]:
        return [
            *LAYERS,
            *(f"{x}_{statistic}_{self.window:g}m" for x in LAYERS for statistic in STATISTICS),
            *(f"{x}_mean_{side:g}m" for x in SCALED_LAYERS for side in self.scales),
            *(
                f"layer_{x}" + (f"_mean_{side:g}m" if side else "")
                for x in self.layers
                for side in (0, self.window, *self.scales)
            ),
        ]

    def halo(self, grid: Grid) -> int:
        return halo_for(grid, max([self.window, *self.scales]) / 2)

    def around(self, grid: Grid, tile: Tile) -> Window:
        """The part of the grid that a tile's features rest on."""
        return grid.window(tile).grown(self.halo(grid)).clipped(grid.extent)


class BuiltCells(NamedTuple):
    """Some cells of a tile, and the layers over `Windows.around` it."""

    tile: Tile
    rows: Array  # within the tile
    cols: Array
    fraction: Array
    height: Array
    layers: Sequence[Array] = ()


def features(patch: BuiltCells, grid: Grid, recipe: Windows) -> Array:
    """[cell, feature], in the order of `Windows.names`. Unbuilt cells and nodata count as 0.

    The nodata of a further layer stays missing, and is left out of its means.
    """
    place, around = grid.window(patch.tile), recipe.around(grid, patch.tile)
    rows, cols = patch.rows + place.row - around.row, patch.cols + place.col - around.col
    across, down, _ = cell_sides(grid, place)[patch.rows].T

    def boxes(side: float) -> Array:
        # The odd number of cells that is nearest to the side, cut off at the grid's edge.
        up, left = ((side / 2 / cell + 1e-9).astype(int) for cell in (down, across))
        edges = np.column_stack([rows - up, rows + up + 1, cols - left, cols + left + 1])
        return edges.clip(0, [around.height] * 2 + [around.width] * 2)

    main, further = boxes(recipe.window), [boxes(side) for side in recipe.scales]

    def describe(values: Array) -> Array:
        sums = summed_area(values)
        mean = box_means(sums, main)
        variance = box_means(summed_area(np.square(values, dtype=float)), main) - mean**2
        described = [values[rows, cols], mean, box_medians(values, main), variance.clip(0) ** 0.5]
        return np.array(described + [box_means(sums, box) for box in further])

    shares = np.nan_to_num(patch.fraction)
    heights = np.where(shares > 0, np.nan_to_num(patch.height), 0)
    fraction, height, depth = map(describe, (shares, heights, shares * heights))
    # A window's cells are all but equal in area, which spares describing a fourth layer.
    cell_areas = grid.cell_areas(place)[patch.rows, patch.cols]
    area, volume = fraction * cell_areas, depth * cell_areas
    layers = fraction, height, area, volume
    columns = [x[:1] for x in layers] + [x[1:4] for x in layers]
    columns += [x[4:] for x in (fraction, height, volume)]
    for values in patch.layers:
        known = ~np.isnan(values)
        sums, counts = (summed_area(x.astype(float)) for x in (np.where(known, values, 0), known))
        for_means = [(box_means(sums, box), box_means(counts, box)) for box in (main, *further)]
        means = [total / np.where(count > 0, count, np.nan) for total, count in for_means]
        columns.append(np.array([values[rows, cols], *means]))
    return np.concatenate(columns).T.astype(np.float32, order="C")
