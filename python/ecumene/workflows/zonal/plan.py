"""The layers to publish, and the levels of zones to describe."""

from collections.abc import Iterator

import numpy as np
import shapely

from ecumene.geo.grid import STUDY_GRID
from ecumene.ingest.loader import Loader
from ecumene.study.workflows.zonal import Zonal
from ecumene.workflows.zonal.tables import ListedLayer, ListedLevel, Overhang


def plan(settings: Zonal, loader: Loader) -> None:
    layers, population = loader.layers, loader.study.population
    counted = (population.years or loader.census_years(population.source)) if population else []
    bands = dict.fromkeys(band for name in settings.layers for band in _bands(loader, name))
    listed = [
        ListedLayer(layer.id, layer.kind.has_classes, _people_year(layer.year, counted))
        for band in bands
        for layer in layers.series(band)
    ]
    levels = list(dict.fromkeys(loader.zones if settings.levels is None else settings.levels))
    loader.add_plan(ListedLayer, listed)
    loader.add_plan(ListedLevel, map(ListedLevel, levels))
    loader.add_plan(Overhang, [row for level in levels for row in _overhangs(loader, level)])


def _bands(loader: Loader, name: str) -> list[str]:
    """From the study, as the catalogue also has workflows' own files under such names."""
    bands = getattr(loader.study.layers.get(name), "bands", None)
    return [f"{name}.{band}" for band in bands] if bands else [name]


def _people_year(year: int | None, counted: list[int]) -> int | None:
    """The latest census up to a layer's year, or the first if all are later."""
    earlier = [x for x in counted if year is None or x <= year]
    return max(earlier, default=min(counted, default=None))


def _overhangs(loader: Loader, level: str) -> Iterator[Overhang]:
    shapes, grid = loader.zones_on(level, STUDY_GRID), loader.grid
    extent = shapely.box(0, 0, grid.width, grid.height)
    beyond = np.flatnonzero(~shapely.covers(extent, shapes))
    shares = shapely.area(shapely.intersection(shapes[beyond], extent)) / shapely.area(
        shapes[beyond]
    )
    for zone, share in zip(loader.zones[level].ids[beyond], shares, strict=True):
        yield Overhang(level, zone, share)
