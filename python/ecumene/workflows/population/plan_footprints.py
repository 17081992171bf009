"""What building footprints show besides their layer's own value, as further layers for `auto`."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from pyproj import CRS

from ecumene.geo.grid import Array, Grid
from ecumene.geo.kinds import COVER, EXTENSIVE, INTENSIVE
from ecumene.geo.shapes import true_areas
from ecumene.ingest.features import feature_batches, parsed
from ecumene.ingest.loader import Loader
from ecumene.ingest.readers.batches import Request
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.readers.crs import file_crs
from ecumene.ingest.sources import Source
from ecumene.ingest.tiling.drawing import Stored
from ecumene.ingest.tiling.feature_values import FeatureValues
from ecumene.ingest.tiling.features import FeatureTiling
from ecumene.ingest.tiling.reading import Reading
from ecumene.study.base import Use
from ecumene.study.catalogue import Layer
from ecumene.study.layers import FileLayer

LOOKED_AT, LARGEST_TYPICAL = 1000, 1000  # polygons, and the m² of their median, to be footprints
SMALL, LARGE = 40, 300  # m²: sheds and huts below, and blocks and halls above
HEIGHT = re.compile(r"(?i)height|hgt|floors|levels|store?ys|stories")
FACTS: dict[str, Callable[[Array], Array]] = {  # of a footprint, from its m²
    "count": np.ones_like,
    "area": lambda area: area,
    "small": lambda area: area < SMALL,
    "large": lambda area: area * (area >= LARGE),
    "volume": lambda area: area,  # and then times its height
}


def with_footprints(names: list[str], loader: Loader) -> list[str]:
    """Some layers, then the facts of any footprints among them, each named `layer:fact`."""
    found, seen = list(names), []
    for name in names:
        spec = loader.study.layers.get(name)
        if not isinstance(spec, FileLayer) or spec.kind not in (COVER.name, EXTENSIVE.name):
            continue
        loader.layers.series(name)  # a missing file has been reported already
        sources = loader.series(spec)
        chosen = _identity(sources), spec.layer, spec.where, spec.classes
        if chosen in seen or not all(_are_footprints(x, spec, loader) for x in sources.values()):
            continue
        seen.append(chosen)
        heights = _heights(spec, loader)
        facts = {f"{name}:{fact}": fact for fact in FACTS if heights or fact != "volume"}
        if not any(layer.name in facts for layer in loader.layers):
            for year, source in sources.items():
                _add_facts(loader, facts, year, source, spec, heights)
        found += facts
    return found


def _identity(sources: dict[int | None, Source]) -> list[str]:
    return [source.name for source in sources.values()]


def _are_footprints(source: Source, spec: FileLayer, loader: Loader) -> bool:
    if source.is_raster or spec.x or spec.buffer or spec.cell:
        return False
    first = next(feature_batches(source, Request(spec, narrow=True)), None)
    if first is None or first.wkb is None:
        return False
    shapes = parsed(first.wkb[:LOOKED_AT])[0]
    polygons = shapes[shapely.get_dimensions(shapes) == 2]
    if 2 * len(polygons) <= len(shapes):
        return False
    crs = file_crs(source.name, first.crs, spec.crs, shapely.total_bounds(polygons))
    return bool(np.median(np.nan_to_num(true_areas(polygons, crs, loader.grid))) < LARGEST_TYPICAL)


def _heights(spec: FileLayer, loader: Loader) -> FileLayer | None:
    """The study's layer that reads a height or a number of floors from the same footprints."""
    own = _identity(loader.series(spec)), spec.layer
    for name, other in loader.study.layers.items():
        if (
            isinstance(other, FileLayer)
            and other.kind == INTENSIVE.name
            and other.value
            and HEIGHT.search(f"{name} {other.value}")
            and (_identity(loader.series(other)), other.layer) == own
        ):
            return other
    return None


def _add_facts(
    loader: Loader,
    facts: dict[str, str],
    year: int | None,
    source: Source,
    spec: FileLayer,
    heights: FileLayer | None,
) -> None:
    keys = dict.fromkeys(["scale", "min", "max", *([] if spec.classes else ["value"])])
    counted = spec.model_copy(update=keys | {"kind": EXTENSIVE.name})
    reading, areas, tilings = Reading(source, counted), _Areas(), {}
    for name, fact in facts.items():  # all join the one reading before it starts
        tiling = tilings[name] = FeatureTiling(source, counted)
        own = FeatureValues(source, heights, Use.HEIGHT) if heights and fact == "volume" else None
        tiling.reading, tiling.values = reading, _Fact(source, counted, FACTS[fact], areas, own)
        reading.join(tiling.values)
    for name, tiling in tilings.items():
        layer = Layer(name, year, EXTENSIVE, 0, as_of=year)
        fingerprint = loader.fingerprint([source], counted, heights)
        loader.add_tiles(layer, fingerprint, partial(tiling.tiles, loader.grid))


class _Areas:
    """The m² of a batch's footprints, measured once for all the facts."""

    _batch: Stored | None = None

    def of(self, table: Table, stored: Stored, crs: CRS, grid: Grid) -> Array:
        if self._batch is not stored:
            self._batch, self._areas = stored, np.full(len(table), np.nan)
            polygons = np.flatnonzero(stored.dimensions(len(table)) == 2)
            self._areas[polygons] = true_areas(stored.shapes(polygons, crs), crs, grid)
        return self._areas


class _Fact(FeatureValues):
    def __init__(
        self,
        source: Source,
        spec: FileLayer,
        measure: Callable[[Array], Array],
        areas: _Areas,
        heights: FeatureValues | None,
    ) -> None:
        super().__init__(source, spec, Use.NONE)
        self._measure, self._areas, self._heights = measure, areas, heights
        self.columns += heights.columns if heights else []

    def of(self, table: Table, stored: Stored, crs: CRS, grid: Grid) -> Array:
        batch = table, stored, crs, grid
        values = super().of(*batch) * self._measure(self._areas.of(*batch))
        return values * np.fmax(self._heights.of(*batch), 0) if self._heights else values
