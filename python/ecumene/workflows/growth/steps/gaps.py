"""Land that the first or last training map lacks. It would look as if nothing was built there."""

from collections import Counter

import numpy as np

from ecumene.common.problems import InputError, listing
from ecumene.geo.grid import Array, Tile
from ecumene.workflows.growth.steps.context import Context

MOST_LACKING = 0.25  # of the cells of a zone that any training map shows
FEW = 20  # cells, as by which two maps may draw an islet's coast differently


class Gaps:
    def __init__(self, context: Context) -> None:
        self.context, self.shown = context, Counter[str]()
        self.lacking = {year: Counter[str]() for year in (context.first, context.last)}

    def add(self, tile: Tile, first_built: Array, maps: dict[int, Array]) -> None:
        ids, zones = self.context.zones(tile)
        shown = ~np.isnan(first_built).ravel() & (zones >= 0)
        lacking = [(x, shown & np.isnan(maps[year]).ravel()) for year, x in self.lacking.items()]
        for tally, cells in (self.shown, shown), *lacking:
            tally.update(dict(zip(ids, np.bincount(zones[cells], None, len(ids)), strict=True)))

    def refuse(self) -> None:
        for year, lacking in self.lacking.items():
            most = {x: max(MOST_LACKING * self.shown[x], FEW) for x in lacking}
            if zones := sorted(x for x in lacking if lacking[x] > most[x]):
                raise InputError(
                    f"growth.built: the map of {year} lacks over a quarter of the land that the "
                    f"other maps show in {listing(zones, 5)}, so their growth is unknown. Leave "
                    "that year out of `train`, or fill the map. If its nodata is open land, add "
                    "`missing: empty` to the layer."
                )
