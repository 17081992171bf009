"""How far apart each scored pair of maps is, at each window size."""

from typing import Any

import numpy as np

from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo.grid import Array, Window
from ecumene.geo.window_gaps import MapReader, Zoning, whole_grid, window_gaps
from ecumene.workflows.land_use.tables import TimeStep

DEGREES = (1, 2, 3)


class _Residential:
    """A map of classes, read as 1 on residential cells, where `observed` has a class."""

    def __init__(self, land: TileReader, observed: TileReader, residential: int) -> None:
        self.grid, self.fill, self.stored = land.grid, 0.0, land.stored
        self._land, self._observed, self._residential = land, observed, residential

    def read(self, window: Window) -> Array:
        is_residential = self._land.read(window) == self._residential
        return (is_residential & (self._observed.read(window) > 0)).astype(np.float32)


def gaps(session: Session, steps: str) -> Rows:
    """Rows of model, year, pair, zone_id, degree, size, gap, estimate and observed."""
    assert session.study.land_use is not None
    sizes = range(1, session.study.land_use.largest_window + 1)
    for step in session.plan(TimeStep):
        if step.is_scored:
            pairs, zonings = _comparisons(session, steps, step)
            for (model, pair), zoning, area, *measures in window_gaps(pairs, sizes, zonings):
                where = (area, None) if zoning == "region" else (None, area)
                yield model, step.year, pair, *where, *measures


def _comparisons(
    session: Session, steps: str, step: TimeStep
) -> tuple[dict[Any, tuple[MapReader, MapReader]], dict[str, Zoning]]:
    assert session.study.land_use is not None
    residential, scenario = session.study.land_use.residential, step.scenario
    query = (
        f"select distinct model, part, year from {steps} where scenario = %s "
        "and (year = %s or model = 'start') and part in ('land', 'people', 'degree') order by 1, 2"
    )
    maps = {
        (model, part): TileReader(
            session.connection, steps, session.grid, np.nan,
            model=model, scenario=scenario, year=year, part=part,
        )
        for model, part, year in session.rows(query, scenario, step.year)
    }  # fmt: skip

    def homes(model: str) -> MapReader:
        return _Residential(maps[model, "land"], maps["observed", "land"], residential)

    pairs: dict[Any, tuple[MapReader, MapReader]] = {}
    for model, part in maps:
        if model == "start" or ("observed", part) not in maps:
            continue
        if part == "land":
            pairs[model, "change"] = homes(model), homes("start")
        if part == "land" and model != "observed":
            pairs[model, "land"] = homes(model), homes("observed")
        if part == "people" and model != "observed":
            pairs[model, "people"] = maps[model, part], maps["observed", part]

    # The maps are empty outside the regions, so the whole grid is all of them together.
    zonings: dict[str, Zoning] = {"all": whole_grid, "region": session.zoning(step.level)}
    if degrees := maps.get(("observed", "degree")):
        zonings["degree"] = lambda window: (DEGREES, np.nan_to_num(degrees.read(window)) - 1)
    return pairs, zonings
