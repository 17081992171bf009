"""The labels and the test area, put on the image's grid."""

import math
from functools import cache, partial

import numpy as np
import shapely

from ecumene.common.problems import InputError
from ecumene.common.progress import say
from ecumene.geo.grid import Array, Grid
from ecumene.geo.kinds import COVER
from ecumene.geo.shapes import shapes_on
from ecumene.ingest.features import read_features
from ecumene.ingest.layers import load_layer
from ecumene.ingest.loader import Loader
from ecumene.ingest.tiling.base import Tiles
from ecumene.study.base import Use
from ecumene.study.catalogue import Layer
from ecumene.study.inputs import SpatialInput
from ecumene.study.layers import FileLayer
from ecumene.study.workflows.imagery import Imagery, Label
from ecumene.workflows.imagery.methods.labels import share_tiles
from ecumene.workflows.imagery.tables import TEST_AREA, part_layer

AIMED_PATCHES, FEWEST_PATCHES = 300, 15
RASTER_KEYS = "band", "scale", "nodata", "classes", "missing"


def add_labels(imagery: Imagery, loader: Loader, grid_id: str) -> tuple[int, dict[str, str]]:
    """Return the side of a patch in cells, and the layer of each raster of labels with its part."""
    grid = loader.grids[grid_id]
    whole = np.array([shapely.box(0, 0, grid.width, grid.height)])
    area = _area(loader, "labelled_area", imagery.labelled_area, grid, whole[0]) or whole[0]
    test = _area(loader, "test_area", imagery.test_area, grid, area)
    cells = (area - test if test else area).area
    # The paper's 512 cells suit a region; a town needs smaller patches to have enough of them.
    side = np.clip(math.sqrt(area.area / AIMED_PATCHES), 8, 512)
    patch = imagery.patch or 2 ** int(math.log2(side))
    if imagery.trains and cells < FEWEST_PATCHES * patch**2:
        raise InputError(
            f"only {cells:,.0f} labelled cells lie outside any `test_area`, too few for "
            f"{FEWEST_PATCHES} patches of {patch} cells a side. Label more land, or lower `patch`."
        )

    rasters, vectors = {}, []
    for at, label in enumerate(imagery.labels):
        if loader.source(label).is_raster:
            _add_raster(loader, name := f"imagery.rasters.{at}", label, grid_id)
            rasters[name] = label.part
        elif unfit := [key for key in RASTER_KEYS if getattr(label, key) is not None]:
            raise InputError(f"{label.origin} is not a raster, so `{unfit[0]}` does not apply")
        else:
            vectors.append(label)

    @cache
    def shapes_of(at: int) -> Array:
        label = vectors[at]
        shapes = _polygons(loader, label, grid, label.buffer, "; give it a `buffer`")
        if not shapely.intersects(area, shapes).any():
            raise InputError(
                f"`labels`: nothing in {label.origin} lies on the labelled part of the image. "
                "Check the file's CRS and extent."
            )
        return shapes

    def shares(part: str | None) -> Tiles:
        shapes = [shapes_of(at) for at, x in enumerate(vectors) if part in (None, x.part)]
        return share_tiles(np.concatenate([whole[:0], *shapes]), shapely.get_parts(area), grid)

    shapely.prepare(area)
    sources = [x for x in (*imagery.labels, imagery.labelled_area, imagery.test_area) if x]
    fingerprint = loader.fingerprint(
        map(loader.source, sources), imagery.labels, imagery.labelled_area, imagery.test_area
    )
    for part in None, *imagery.label_parts:
        layer = Layer(part_layer(part), None, COVER, math.nan, "file", grid_id)
        loader.add_tiles(layer, fingerprint, partial(shares, part))
    loader.add_tiles(
        Layer(TEST_AREA, None, COVER, 0, "file", grid_id),
        fingerprint,
        lambda: share_tiles(shapely.get_parts(test), whole, grid) if test else (),
    )
    return patch, rasters


def _add_raster(loader: Loader, name: str, label: Label, grid_id: str) -> None:
    if label.classes and label.scale:
        raise InputError("`labels`: `scale` does not apply to `classes`")
    keys = {key: getattr(label, key) for key in label.model_fields_set - {"name"}}
    spec = FileLayer(kind=COVER.name, **{key: x for key, x in keys.items() if x is not None})
    load_layer(loader, name, spec, grid_id, Use.SPARSE)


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
            f"`{key}`: {source.origin} covers none of the "
            f"{'labelled area' if key == 'test_area' else 'image'}. Check its CRS and extent."
        )
    return area


def _polygons(
    loader: Loader, source: SpatialInput, grid: Grid, buffer: float | None = None, fix: str = ""
) -> Array:
    given = loader.source(source)
    if given.is_raster:
        raise InputError(f"{given.name} is a raster; an area comes from a vector file")
    _, shapes, crs = read_features(given, source, [])
    shapes = shapes[~shapely.is_missing(shapes)]
    if not buffer and (flat := shapely.get_dimensions(shapes) < 2).any():
        problem = f"{given.name} holds {flat.sum():,} lines or points, which cover no land"
        if flat.all():
            raise InputError(problem + (fix or "; draw polygons"))
        say(f"{problem}, and are left out")
    shapes = shapes_on(grid, shapes, crs, buffer)
    return shapes[shapely.get_dimensions(shapes) == 2]
