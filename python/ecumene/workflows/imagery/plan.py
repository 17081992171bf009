"""The load: the image's grid, the labels on that grid, and any stored model."""

import importlib.util
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say
from ecumene.geo.grid import STUDY_GRID, Array, Grid
from ecumene.geo.kinds import COVER
from ecumene.geo.shapes import shapes_on
from ecumene.ingest.features import read_features
from ecumene.ingest.layers import load_layer
from ecumene.ingest.loader import Loader
from ecumene.ingest.tiling.base import Tiles
from ecumene.study.catalogue import Layer, latest
from ecumene.study.inputs import SpatialInput
from ecumene.study.layers import FileLayer
from ecumene.study.references import layer_uses
from ecumene.study.workflows.imagery import Imagery
from ecumene.workflows.imagery.methods.labels import share_tiles
from ecumene.workflows.imagery.tables import LABELS, TEST_AREA, ImageryPlan

OWN_GRID = "imagery"
AIMED_PATCHES, FEWEST_PATCHES = 300, 15


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def plan(imagery: Imagery, loader: Loader) -> None:
    image = loader.study.layers[imagery.image]
    if not isinstance(image, FileLayer):
        raise InputError(f"`image`: `{imagery.image}` is derived; name a layer from a raster file")
    paths = loader.series(image)
    outputs = [Layer("built_fraction", x, COVER, math.nan, "output", has_gaps=True) for x in paths]
    loader.layers.extend(outputs)
    if not has_torch():
        raise InputError(
            "this workflow needs PyTorch. Install Ecumene with its `imagery` extra: in its folder, "
            "run `make install`, or `pip install '.[imagery]'`."
        )
    year = imagery.year or list(paths)[-1]
    if year not in paths:
        raise InputError(f"`year`: `{imagery.image}` has no file for {year}")
    if not paths[year].is_raster:
        raise InputError(f"`image`: {paths[year].name} is not a raster")
    with paths[year].raster(image) as raster:
        grid = raster.grid(loader.grid.tile_size)
    grid_id = STUDY_GRID if grid == replace(loader.grid, srid=0) else OWN_GRID
    if grid_id == OWN_GRID:
        loader.add_grid(grid_id, grid)

    wanted = dict.fromkeys([imagery.image, *imagery.exclude, *imagery.rivals])
    names = {name: _on_grid(loader, name, grid_id) for name in wanted}
    for name in imagery.exclude:
        loader.layers.at(names[name], next(iter(paths)))
    for name in imagery.rivals:
        if loader.layers.at(names[name], year).kind is not COVER:
            raise InputError(
                f"`rivals`: give `{name}` `kind: cover`, and a `scale` that makes it run 0 to 1"
            )
    own = names[imagery.image]
    bands = {band: f"{own}.{band}" for band in image.bands or ()} or {"band": own}

    def masks_as_of(year: int | None) -> list[int | None]:
        return [loader.layers.at(names[name], year).as_of for name in imagery.exclude]

    learned = latest([year, *masks_as_of(year)])
    if imagery.model:
        with loader.problems.at("imagery.model"):
            learned = _add_model(loader, imagery.model, list(bands), grid)
    for layer in outputs:  # one network maps every year, so an early map knows the labels' year
        loader.layers.update(layer, as_of=latest([layer.year, learned, *masks_as_of(layer.year)]))
    record = ImageryPlan(
        grid_id=grid_id,
        year=year,
        bands=list(bands),
        band_layers=list(bands.values()),
        exclude_layers=[names[name] for name in imagery.exclude],
        rival_layers=[names[name] for name in imagery.rivals],
        patch=_add_labels(imagery, loader, grid_id) if imagery.labels else 0,
        seed=loader.study.seed,
        trains=not imagery.model,
        has_test_area=bool(imagery.test_area),
        as_of=learned,
    )
    loader.add_plan(ImageryPlan, [record])


def _on_grid(loader: Loader, name: str, grid_id: str) -> str:
    """The name of a layer on the image's grid, where it is loaded again if that is needed."""
    if grid_id == STUDY_GRID:
        return name
    spec = loader.study.layers[name]
    if not isinstance(spec, FileLayer):
        raise InputError(
            f"`{name}` is derived, so it exists only on the study's grid, and the image has "
            "another. Name a layer from a file."
        )
    load_layer(loader, f"imagery.layers.{name}", spec, grid_id, layer_uses(loader.study)[name])
    return f"imagery.layers.{name}"


def _add_model(loader: Loader, file: str, bands: list[str], grid: Grid) -> int | None:
    """Add a stored network, and return the latest year that it learned from."""
    from ecumene.workflows.imagery.methods.model import Model

    card, path = Model.from_bytes(loader.add_model("imagery", file)).card, Path(file)
    if lacking := [band for band in card.bands if band not in bands]:
        raise InputError(
            f"{path.name} reads the bands {listing(card.bands)}, and the image lacks "
            f"{listing(lacking)}. Name them in the layer's `bands`."
        )
    metres = max(grid.cell_metres(grid.extent))
    if not 0.8 < metres / card.cell_metres < 1.25:
        say(
            f"{path.name} was trained on cells of {card.cell_metres:.3g} m, and the image has "
            f"{metres:.3g} m. Expect poor fractions."
        )
    return card.as_of


def _add_labels(imagery: Imagery, loader: Loader, grid_id: str) -> int:
    """Add the labels and the test area, and return the side of a patch in cells."""
    grid = loader.grids[grid_id]
    whole = np.array([shapely.box(0, 0, grid.width, grid.height)])
    area = _area(loader, "labelled_area", imagery.labelled_area, grid, whole[0]) or whole[0]
    test = _area(loader, "test_area", imagery.test_area, grid, area)
    cells = (area - test if test else area).area
    # The paper's 512 cells suit a region; a town needs smaller patches to have enough of them.
    side = np.clip(math.sqrt(area.area / AIMED_PATCHES), 8, 512)
    patch = imagery.patch or 2 ** int(math.log2(side))
    if not imagery.model and cells < FEWEST_PATCHES * patch**2:
        raise InputError(
            f"only {cells:,.0f} labelled cells lie outside any `test_area`, too few for "
            f"{FEWEST_PATCHES} patches of {patch} cells a side. Label more land, or lower `patch`."
        )

    def labels() -> Tiles:
        shapes = []
        for label in imagery.labels:
            shapes.append(_polygons(loader, label, grid, label.buffer, "; give it a `buffer`"))
            if not shapely.intersects(area, shapes[-1]).any():
                raise InputError(
                    f"`labels`: nothing in {label.file} lies on the labelled part of the image. "
                    "Check the file's CRS and extent."
                )
        return share_tiles(np.concatenate(shapes), shapely.get_parts(area), grid)

    shapely.prepare(area)
    sources = [x for x in (*imagery.labels, imagery.labelled_area, imagery.test_area) if x]
    fingerprint = loader.fingerprint(
        map(loader.source, sources), imagery.labels, imagery.labelled_area, imagery.test_area
    )
    loader.add_tiles(Layer(LABELS, None, COVER, math.nan, "file", grid_id), fingerprint, labels)
    loader.add_tiles(
        Layer(TEST_AREA, None, COVER, 0, "file", grid_id),
        fingerprint,
        lambda: share_tiles(shapely.get_parts(test), whole, grid) if test else (),
    )
    return patch


def _area(
    loader: Loader, key: str, source: SpatialInput | None, grid: Grid, within: shapely.Geometry
) -> shapely.Geometry | None:
    """The part of a file's polygons that lies within another shape, in cell coordinates."""
    if source is None:
        return None
    parts = shapely.get_parts(shapely.union_all(_polygons(loader, source, grid)) & within)
    area = shapely.multipolygons(parts[shapely.area(parts) > 0])
    if area is None or area.area < 1:
        raise InputError(
            f"`{key}`: {source.file} covers none of the "
            f"{'labelled area' if key == 'test_area' else 'image'}. Check its CRS and extent."
        )
    return area


def _polygons(
    loader: Loader, source: SpatialInput, grid: Grid, buffer: float | None = None, fix: str = ""
) -> Array:
    given = loader.source(source)
    if given.is_raster:
        raise InputError(f"{given.name} is a raster; labels and areas come from vector files")
    _, shapes, crs = read_features(given, source, [])
    shapes = shapes[~shapely.is_missing(shapes)]
    if not buffer and (flat := shapely.get_dimensions(shapes) < 2).any():
        problem = f"{given.name} holds {flat.sum():,} lines or points, which cover no land"
        if flat.all():
            raise InputError(problem + (fix or "; draw polygons"))
        say(f"{problem}, and are left out")
    shapes = shapes_on(grid, shapes, crs, buffer)
    return shapes[shapely.get_dimensions(shapes) == 2]
