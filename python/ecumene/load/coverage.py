"""Layers against the zones: one that misses them is refused, and gaps are reported."""

from functools import partial
from pathlib import Path

import numpy as np

from ecumene.errors import InputError, listing
from ecumene.grid import STUDY_GRID, Array
from ecumene.load.loader import Loader, Tiles
from ecumene.load.tiles import file_tiles
from ecumene.progress import say
from ecumene.readers.rasters import is_raster
from ecumene.study.layers import FileLayer
from ecumene.zones.coverage import Tally, ZoneCells

NOTABLE = 0.001  # a gap with a smaller share of the area and of the people is the odd coastal cell
RECORDS = "load.coverage"


class Coverage:
    """Judges layers on the source zones, or else on the first level with a census, or any."""

    def __init__(self, loader: Loader) -> None:
        population = loader.study.population
        choices = [*([population.source] if population else []), *loader.census, *loader.zones]
        self.loader, self.level = loader, next(x for x in choices if x in loader.zones)
        self.ids = loader.zones[self.level].ids
        shapes = partial(loader.zones_on, self.level, STUDY_GRID)
        self.cells = ZoneCells(loader.grid, len(self.ids), shapes)
        self.people = self._latest_counts()
        # Findings are stored, so that a file which is skipped as unchanged is still reported.
        self.known = {x["key"]: x["gap"] for x in loader.store.earlier(RECORDS)}
        self.gaps: dict[str, str] = {}
        self._unsaid: dict[str, list[str]] = {}

    def _latest_counts(self) -> Array | None:
        if (census := self.loader.census.get(self.level)) is None:
            return None
        latest = census[census.year == census.year.max()]
        return latest.set_index("zone_id").population[self.ids].to_numpy()

    def watched(self, fingerprint: str, path: Path, spec: FileLayer, tiles: Tiles) -> Tiles:
        """Pass a layer's tiles on, and judge it after the last."""
        tally, raster = Tally(self.cells), is_raster(path)
        for tile, cells in tiles:
            known = ~np.isnan(cells)
            tally.add(
                tile,
                known
                if raster or spec.kind in ("intensive", "categorical")
                else known & (cells != 0),
            )
            yield tile, cells
        self.known[self._key(fingerprint)] = "" if tally.is_whole else self._gap(tally, path, spec)

    def note(self, fingerprint: str, path: Path, spec: FileLayer) -> None:
        """Take note of a layer's gap. An unchanged file is read again only for changed zones."""
        key = self._key(fingerprint)
        if key not in self.known:
            for _ in self.watched(
                fingerprint, path, spec, file_tiles(path, spec, self.loader.grid)
            ):
                pass
        self.gaps[key] = self.known[key]
        if self.gaps[key]:
            self._unsaid.setdefault(self.gaps[key], []).append(path.name)

    def report(self, name: str) -> None:
        """Say what was noted of a layer, once for all its bands and years that are alike."""
        for gap, files in self._unsaid.items():
            say(f"layers.{name} ({listing(dict.fromkeys(files), 3)}) {gap}")
        self._unsaid.clear()

    def store(self) -> None:
        self.loader.add_records(RECORDS, ({"key": k, "gap": v} for k, v in self.gaps.items()))

    def _key(self, fingerprint: str) -> str:
        zones, people = self.loader.zone_fingerprints[self.level], self.people
        counts = None if people is None else hash(tuple(people.tolist()))
        return self.loader.fingerprint([], fingerprint, self.loader.grid, self.level, zones, counts)

    def _gap(self, tally: Tally, path: Path, spec: FileLayer) -> str:
        covered, areas, raster = tally.areas(), self.cells.areas, is_raster(path)
        if not covered.any():
            if raster or spec.value is None:
                raise InputError(
                    f"{path.name} misses the zones of {self.level}: it has no data in any of them. "
                    "Check the file's CRS and extent."
                )
            # A class may be absent in one year, so long as the file's other features are here.
            anything = spec.model_copy(update={"kind": "extensive", "value": None, "classes": None})
            self.note(repr((path, anything)), path, anything)
            self._unsaid.clear()
        if spec.classes and not raster:
            return ""
        # Features cover no zone wholly, so for them a gap is a zone without any.
        lacking = np.maximum(areas - covered, 0) if raster else areas * (covered == 0)
        shares = np.divide(lacking, areas, out=np.zeros_like(areas), where=areas > 0)
        everyone = areas if self.people is None else self.people
        concerned = shares * everyone
        if lacking.sum() <= NOTABLE * areas.sum() and concerned.sum() <= NOTABLE * everyone.sum():
            return ""
        worst = np.lexsort((-lacking, -concerned))
        people = "" if self.people is None else f", with about {concerned.sum():,.0f} people"
        return (
            f"covers only part of {self.level}: it has no {'data' if raster else 'features'} in "
            f"{_square_km(lacking.sum())} km² ({100 * lacking.sum() / areas.sum():.3g}%){people}. "
            f"See {listing(self.ids[worst[shares[worst] > 1e-9]], 5)}."
        )


def _square_km(area: float) -> str:
    return f"{area:,.0f}" if area >= 100 else f"{area:.3g}"
