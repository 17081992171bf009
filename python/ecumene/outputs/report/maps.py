"""Maps for the report, each with a scale bar and a legend."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import shapely
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import BoundaryNorm, ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from ecumene.db.session import TileReader
from ecumene.geo.grid import Array, Grid, Window
from ecumene.geo.scan import in_cells
from ecumene.ingest.zones.shapes import LONLAT
from ecumene.outputs.report.figures import GREY, WIDTH, across_the_page, panels, plain_number
from ecumene.outputs.results import Map, Results

MOST_PIXELS = 1024  # along a side
LEFT_OUT = 1e-4  # the share of a map's sum that may lie beyond each side of its main part
PEOPLE_COLOURS = ListedColormap(colormaps["magma_r"](np.linspace(0.04, 1, 256)))


def main_part(reader: TileReader) -> Window:
    """The box around nearly all of a map's sum, where a far-off islet would dwarf the rest.

    It is the whole grid unless that halves the area.
    """
    grid = reader.grid
    rows, cols = np.zeros(grid.height + grid.tile_size), np.zeros(grid.width + grid.tile_size)
    for tile in reader.stored:
        cells, (row, col, height, width) = np.nan_to_num(reader.tile(tile)), grid.window(tile)
        rows[row : row + height] += cells.sum(1)
        cols[col : col + width] += cells.sum(0)
    spans = []
    for sums, size in (rows, grid.height), (cols, grid.width):
        first, last = np.searchsorted(
            sums.cumsum(), sums.sum() * np.array([LEFT_OUT, 1 - LEFT_OUT])
        )
        margin = (last - first) // 10 + 10
        spans.append((int(max(first - margin, 0)), int(min(last + margin, size))))
    (top, bottom), (left, right) = spans
    box = Window(top, left, bottom - top, right - left)
    is_small = rows.any() and 2 * box.height * box.width < grid.height * grid.width
    return box if is_small else grid.extent


def overview(reader: TileReader, classes: bool = False, frame: Window | None = None) -> Map:
    """The means of blocks or, for classes, one cell of each. By default of the whole grid."""
    frame = frame or reader.grid.extent
    grid = reader.grid.part(frame)
    step = math.ceil(max(grid.width, grid.height) / MOST_PIXELS)
    if step == 1:
        return Map(reader.read(frame), grid)
    small = grid.in_blocks(step)
    height, width = small.height, small.width
    sums, counts = np.zeros((2, height * width))
    for tile in sorted(reader.stored.intersection(reader.grid.tiles(frame))):
        window = reader.grid.window(tile)
        cells = reader.tile(tile)[window.overlap(frame)]
        row, col = np.mgrid[frame.overlap(window)]
        used = ~np.isnan(cells) & ((row % step + col % step == 0) if classes else True)
        blocks, block = np.unique((row // step * width + col // step)[used], return_inverse=True)
        sums[blocks] += np.bincount(block, cells[used])
        counts[blocks] += np.bincount(block)
    if reader.fill == 0:
        counts[:] = 1 if classes else step**2
    return Map((sums / np.where(counts, counts, np.nan)).reshape(height, width), small)


def density(reader: TileReader, frame: Window | None = None) -> Map:
    """The overview of a map of people, in people per km²."""
    cells, grid = overview(reader, frame=frame)
    blocks = (grid.cell_width / reader.grid.cell_width) ** 2
    return Map(cells * blocks / grid.cell_areas(grid.extent) * 1e6, grid)


def map_panels(grid: Grid, titles: Sequence[str], columns: int = 3) -> tuple[Figure, list[Axes]]:
    """Empty maps of a grid's extent, in its cell coordinates."""
    across, down = grid.cell_metres(grid.extent)
    shape = down * grid.height / (across * grid.width)
    side = min(0.88 * WIDTH / across_the_page(len(titles), columns), 0.6 * WIDTH)
    figure, axes = panels(len(titles), columns, min(side * shape, 5.5) + 0.5)
    for panel, title in zip(axes, titles, strict=True):
        panel.set(title=title, xlim=(0, grid.width), ylim=(grid.height, 0), aspect=down / across)
        panel.set_axis_off()
    # A round length, near a fifth of the width.
    power = 10 ** math.floor(math.log10(across * grid.width / 4))
    metres = max(n * power for n in (1, 2, 5) if n * power <= across * grid.width / 4)
    label = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    for panel in axes:
        bar = AnchoredSizeBar(
            panel.transData, metres / across, label, "upper left", frameon=False, borderpad=0.2,
            bbox_to_anchor=(0, 0), bbox_transform=panel.transAxes, size_vertical=grid.height / 150,
        )  # fmt: skip
        panel.add_artist(bar).set_clip_on(False)
    return figure, axes


def value_maps(
    maps: Mapping[str, Map], legend: str, norm: Normalize | None = None, colours: str = "viridis"
) -> tuple[Figure, list[Axes]]:
    """Maps by title, on one colour scale."""
    norm = norm or Normalize(*np.nanpercentile(_pooled(maps), [0, 99.9]))
    return _drawn(maps, legend, ScalarMappable(norm, colours))


def density_maps(maps: Mapping[str, Map]) -> tuple[Figure, list[Axes]]:
    """Results of `density` by title, on one logarithmic scale. Empty land is left white."""
    values = _pooled(maps)
    values = values[values > 0] if (values > 0).any() else np.array([1, 10])
    # By people, not by cells, or one method's thin film over the countryside would set the scale.
    low = np.percentile(values, 0.2, weights=values, method="inverted_cdf")
    high = np.percentile(values, 99.9)
    norm = LogNorm(min(max(low, high / 1e4), high / 10), high)
    return _drawn(maps, "people per km²", ScalarMappable(norm, PEOPLE_COLOURS))


def class_maps(
    maps: Mapping[str, Map], classes: Mapping[int, tuple[str, str]]
) -> tuple[Figure, list[Axes]]:
    """Maps by title. `classes` gives each code's name and colour."""
    codes = sorted(classes)
    norm = BoundaryNorm([*(code - 0.5 for code in codes), codes[-1] + 0.5], len(codes))
    scale = ScalarMappable(norm, ListedColormap([classes[code][1] for code in codes]))
    shown = {k: Map(np.where(np.isin(a, codes), a, np.nan), grid) for k, (a, grid) in maps.items()}
    figure, axes = _drawn(shown, None, scale)
    keys = [Patch(fc=colour, ec=GREY, lw=0.4, label=name) for name, colour in classes.values()]
    figure.legend(handles=keys, loc="outside right center")
    return figure, axes


def zone_shapes(results: Results, level: str, grid: Grid) -> pd.Series:
    """A level's outlines by zone id, in a grid's cell coordinates and no finer than can be seen."""
    west, south, east, north = results.connection.execute(
        "select st_xmin(box), st_ymin(box), st_xmax(box), st_ymax(box) "
        "from (select st_extent(geom) as box from zones where level = %s) as extent",
        [level],
    ).fetchall()[0]
    query = "select zone_id, st_asbinary(st_simplify(geom, %s, true)) from zones where level = %s"
    ids, wkb = results.query(query, min(east - west, north - south) / 3000, level).to_numpy().T
    return pd.Series(in_cells(shapely.from_wkb(wkb), LONLAT, grid), ids)


def outline_zones(axes: Sequence[Axes], shapes: pd.Series, zorder: float = 2) -> None:
    lines = [shapely.get_coordinates(ring) for ring in _rings(shapes.to_numpy())]
    for panel in axes:
        width = 0.4 if len(shapes) < 300 else 0.1
        outlines = LineCollection(lines, colors=GREY, linewidths=width, zorder=zorder)
        panel.add_collection(outlines, autolim=False)


def zone_maps(
    grid: Grid,
    shapes: pd.Series,
    values: Mapping[str, pd.Series],
    legend: str,
    scale: ScalarMappable,
) -> tuple[Figure, list[Axes]]:
    """Zones coloured by values that are indexed by zone id, one map for each title."""
    figure, axes = map_panels(grid, list(values))
    paths = [
        Path.make_compound_path(
            *(Path(shapely.get_coordinates(x), closed=True) for x in _rings(shape))
        )
        for shape in shapely.orient_polygons(shapes.to_numpy())
    ]
    for panel, by_zone in zip(axes, values.values(), strict=True):
        numbers = by_zone.reindex(shapes.index).to_numpy(float)
        fills = scale.to_rgba(numbers)
        fills[np.isnan(numbers)] = (0.75, 0.75, 0.75, 1)
        zones = PathCollection(paths, facecolors=fills, edgecolors=GREY, linewidths=0.1)
        panel.add_collection(zones, autolim=False)
    _colour_bar(figure, axes, scale, legend)
    return figure, axes


def _rings(shapes: Array) -> Array:
    return shapely.get_rings(shapely.get_parts(shapes))


def _pooled(maps: Mapping[str, Map]) -> Array:
    return np.concatenate([cells.ravel() for cells, _ in maps.values()])


def _drawn(
    maps: Mapping[str, Map], legend: str | None, scale: ScalarMappable
) -> tuple[Figure, list[Axes]]:
    """Draw every map over the extent of the first, in its CRS."""
    first = next(iter(maps.values())).grid
    figure, axes = map_panels(first, list(maps))
    for panel, (cells, grid) in zip(axes, maps.values(), strict=True):
        if grid != first:
            cells = _sampled(cells, grid, first)
        extent = (0, first.width, first.height, 0)
        picture = scale.to_rgba(np.ma.masked_invalid(cells))
        panel.imshow(picture, aspect=panel.get_aspect(), extent=extent, interpolation="auto")
    if legend:
        _colour_bar(figure, axes, scale, legend)
    return figure, axes


def _sampled(cells: Array, grid: Grid, onto: Grid) -> Array:
    """A picture of one grid's cells over the extent of another."""
    centres = (np.arange(MOST_PIXELS) + 0.5) / MOST_PIXELS
    x, y = onto.to_world(*np.meshgrid(centres * onto.width, centres * onto.height))
    col, row = grid.to_cells(x, y, onto.crs)
    on_grid = (col >= 0) & (col < grid.width) & (row >= 0) & (row < grid.height)
    picture = np.full(on_grid.shape, np.nan)
    picture[on_grid] = cells[row[on_grid].astype(int), col[on_grid].astype(int)]
    return picture


def _colour_bar(figure: Figure, axes: list[Axes], scale: ScalarMappable, legend: str) -> None:
    shrink = min(0.8, 3 / figure.get_figheight())
    bar = figure.colorbar(
        scale, ax=axes, label=legend, shrink=shrink, format=FuncFormatter(plain_number)
    )
    bar.minorticks_off()
