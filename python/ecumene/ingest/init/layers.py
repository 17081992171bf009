"""A layer for each remaining file, with a guess at its kind and at whether it is a weight."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecumene.ingest.init import words
from ecumene.ingest.init.levels import numbers_in
from ecumene.ingest.init.survey import FeaturesFound, RasterFound, Survey
from ecumene.ingest.init.text import Guess, Keys, name_for
from ecumene.ingest.readers.rasters import HUGE
from ecumene.ingest.tiling.values import MARKS

LIKELY_MARKS = (-9, -99, -200)  # beside those that a load refuses,
FEW = 50  # distinct whole numbers that are taken for classes


class Drafted(NamedTuple):
    keys: Keys
    is_weight: bool
    first_year: int | None
    raster: RasterFound | None = None


def draft_layers(survey: Survey) -> dict[str, Drafted]:
    layers: dict[str, Drafted] = {}
    for raster in survey.rasters:
        layers[name_for(raster.name, layers)] = _raster_layer(raster)
    for found in survey.features:
        name = name_for(found.name, layers)
        for suffix, keys, is_weight in _feature_layers(found, name, layers):
            layers[name_for(f"{name} {suffix}", layers)] = Drafted(
                keys, is_weight, found.first_year
            )
    return layers


def _raster_layer(raster: RasterFound) -> Drafted:
    keys, values = dict(raster.keys), raster.sample
    if raster.bands > 1:
        keys["bands"] = Guess(
            {f"band_{n}": n for n in range(1, raster.bands + 1)}, "keep and name those you need"
        )
    if not raster.has_nodata and len(values):
        for end in values.min(), values.max():
            rest = values[values != end]
            is_mark = end in (*LIKELY_MARKS, *MARKS) or abs(end) >= HUGE
            if is_mark or (end == 255 and rest.max(initial=0) <= 100):
                marker = float(np.clip(end, -3.4e38, 3.4e38))
                keys["nodata"] = Guess(marker, "the file has no nodata tag, and holds this value")
                values = rest
                break
    kind = keys["kind"] = _kind(raster.name, values)
    is_weight = kind.value in ("extensive", "cover") and values.min(initial=0) >= 0
    return Drafted(keys, is_weight and raster.bands == 1, raster.first_year, raster)


def _kind(name: str, values: np.ndarray) -> Guess:
    distinct = np.unique(values)
    if not len(distinct) or words.suggests(words.MEASURE, name):
        return Guess("intensive", "a measurement, which is averaged")
    if words.suggests(words.AMOUNT, name) and distinct[-1] > 1:
        return Guess("extensive", "its name suggests an amount, whose sum is kept")
    if distinct[0] >= 0 and distinct[-1] <= 1:
        return Guess("cover", "its values run from 0 to 1")
    if (distinct == np.rint(distinct)).all():
        years = distinct[distinct != 0]
        if years[0] >= 1800 and years[-1] <= 2100:
            return Guess("year_built", "its values look like years")
        if len(distinct) <= FEW:
            return Guess("categorical", f"it holds {len(distinct)} whole numbers")
    return Guess("intensive", "write `extensive` if it counts something in each cell")


def _feature_layers(
    found: FeaturesFound, name: str, layers: dict[str, Drafted]
) -> Iterator[tuple[str, Keys, bool]]:
    """Each layer's suffix, keys, and whether it is a weight. `layers` holds those before it."""
    if found.dimension == 0:
        yield "", found.keys | {"kind": Guess("extensive", "the number of points in a cell")}, True
    elif found.dimension == 1:
        yield "", found.keys | {"kind": Guess("cover", "1 where a line touches a cell")}, False
        yield "distance", {"distance_to": name}, False
    else:
        kind = Guess("cover", "the share of a cell under the polygons")
        yield "", found.keys | {"kind": kind}, True
    for column, values in numbers_in(found.table).items():
        keys, is_weight = found.keys | {"value": column}, bool(np.nanmin(values) >= 0)
        tall = words.suggests(f"{words.HEIGHT}|{words.FLOORS}", column)
        adds_up = words.suggests(f"{words.AMOUNT}|{words.FLOORS}", column)
        if tall and found.dimension == 2:
            height = name_for(f"{name} {column}", layers)
            yield column, keys | {"kind": Guess("intensive", "a height, which is averaged")}, False
            yield "volume", {"volume_of": {"fraction": name, "height": height}}, is_weight
        elif adds_up and not words.suggests(words.RATIO, column):
            kind = Guess("extensive", "an amount, whose sum is kept")
            yield column, keys | {"kind": kind}, is_weight
