"""The study's regions and maps as arrays.

Neighbourhoods cross borders and accessibility spans the grid, so land and people are held whole, at
five bytes a cell. All else is read, and computed, a region at a time.
"""

import itertools
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ecumene.common.problems import InputError, listing
from ecumene.db.session import Session, TileReader
from ecumene.geo.grid import Array, Tile, Window
from ecumene.geo.metres import cell_sides, halo_for
from ecumene.geo.nearness import REACH
from ecumene.ml.transition_samples import Period, earlier, periods
from ecumene.workflows.land_use.methods.accessibility import from_travel_time, potential
from ecumene.workflows.land_use.methods.classes import classified
from ecumene.workflows.land_use.methods.terms import Form, RegionState
from ecumene.workflows.land_use.tables import LandUsePlan, MapSource

BY_CHANCE = 20  # cells that any map may get wrong
MOST_UNKNOWN = 0.25


class Region(NamedTuple):
    id: str
    number: int  # in `World.labels`
    box: Window


class State(NamedTuple):
    land: Array  # classes from 1, and 0 for none
    people: Array | None


class Recent(NamedTuple):
    is_new: Array  # the cells that became residential
    years: int


class World:
    def __init__(self, session: Session, tiles: str) -> None:
        assert session.study.land_use is not None
        self.session, self.grid, self.settings = session, session.grid, session.study.land_use
        self._tiles = tiles
        [plan] = session.plan(LandUsePlan)
        self._years, self.first, self.last = plan.years, plan.years[0], plan.years[-1]
        square = halo_for(self.grid, 2 * max(plan.radii))
        classes, has_travel_time = list(self.settings.classes), bool(self.settings.travel_time)
        self.form = Form(classes, plan.residential, plan.radii, square, has_travel_time)
        self.halo = max(square, REACH)
        self.sources = {(x.model, x.part, x.year): x for x in session.plan(MapSource)}
        ids, labels = session.zoning(self.settings.regions)(self.grid.extent)
        self.labels = (labels + 1).astype(np.min_scalar_type(len(ids)))
        self.regions = [  # from north to south, as the tiles met them
            Region(ids[at], at + 1, Window.of_slices(*box))
            for at, box in enumerate(ndimage.find_objects(self.labels))
        ]
        self.tiles = session.zone_tiles(self.settings.regions)

    @cached_property
    def reverted(self) -> dict[int, int]:
        """The calibration years whose new homes the next map mostly takes back, with how many."""
        found: dict[int, int] = {}
        maps = map(self.land, self._years if self._years[2:] else ())
        triples = zip(self._years[1:], itertools.pairwise(itertools.pairwise(maps)), strict=False)
        for year, ((before, land), (_, after)) in triples:
            new = (land == self.form.residential) & (before != land) & (before > 0) & (after > 0)
            if (gone := np.count_nonzero(after[new] != land[new])) > max(new.sum() / 2, BY_CHANCE):
                found[year] = int(gone)
        return found

    @cached_property
    def periods(self) -> list[Period]:
        years = [year for year in self._years if year not in self.reverted]
        return periods(years, self.settings.until - self.settings.start)

    def seed(self, region: Region, use: str) -> tuple[int, ...]:
        return self.session.study.seed, zlib.crc32(region.id.encode()), zlib.crc32(use.encode())

    def land(self, year: int, model: str = "observed") -> Array:
        layer = self.sources[model, "land", year].layer_id
        land = np.zeros((self.grid.height, self.grid.width), np.uint8)
        for tile, cells in self.session.tiles(self._tiles, layer_id=layer):
            window = self.grid.window(tile)
            place = self.grid.extent.overlap(window)
            codes, classes = cells[window.overlap(self.grid.extent)], self.settings.classes.values()
            land[place] = classified(codes, classes, self.labels[place] > 0, layer)
        return land

    def people(self, year: int, model: str = "observed") -> Array | None:
        if not (source := self.sources.get((model, "people", year))):
            return None
        people = self._source(source.layer_id).whole()
        if model == "observed" and (unknown := np.isnan(people) & (self.labels > 0)).any():
            self._refuse_unknown(unknown, source.layer_id)
        return np.nan_to_num(people, copy=False)

    def _refuse_unknown(self, unknown: Array, layer: str) -> None:
        """Nodata counts as nobody, which it cannot be on much of a region's residential land."""
        homes, count = self.land(self.first) == self.form.residential, len(self.regions) + 1
        total, lacking = (
            np.bincount(self.labels[x], None, count) for x in (homes, homes & unknown)
        )
        is_blind = lacking > np.maximum(MOST_UNKNOWN * total, BY_CHANCE)
        if ids := [x.id for x in self.regions if is_blind[x.number]]:
            raise InputError(
                f"land_use.population: `{layer}` has no data for over a quarter of the residential "
                f"land of {listing(ids, 5)}. Fill it or, if its nodata means nobody, add "
                "`missing: empty` to the layer."
            )

    def state(self, year: int) -> State:
        return State(self.land(year), self.people(year))

    def recent(self, year: int, is_fitting: bool) -> Recent | None:
        """The growth up to `year` since an earlier map, if there is one."""
        read = (at for model, part, at in self.sources if (model, part) == ("observed", "land"))
        mapped = sorted({*(self._years if is_fitting else read)} - self.reverted.keys())
        since = earlier(mapped, year, self.periods[-1].end - self.periods[-1].start)
        if since is None:
            return None
        before, home = self.land(since), self.form.residential
        return Recent((self.land(year) == home) & (before != home) & (before > 0), year - since)

    def around(self, whole: Array, region: Region, fill: float = 0) -> Array:
        return self.grid.cut(whole, region.box.grown(self.halo), fill)

    def reader(self, name: str, year: int) -> TileReader:
        return self.session.reader(self._tiles, self.session.layers.at(name, year))

    def inside(self, region: Region) -> Array:
        return self.boxed(self.labels, region) == region.number

    def boxed(self, whole: Array, region: Region) -> Array:
        """A view of the region's bounding box."""
        return whole[self.grid.extent.overlap(region.box)]

    def own(self, whole: Array, region: Region) -> Array:
        return self.boxed(whole, region)[self.inside(region)]

    def put(self, whole: Array, region: Region, values: Array) -> None:
        self.boxed(whole, region)[self.inside(region)] = values

    def patches(
        self,
        state: State,
        year: int,
        recent: Recent | None = None,
        replace: Mapping[str, str] | None = None,
    ) -> Iterator[tuple[Region, RegionState]]:
        """Each region in a state, with the drivers as they were known in `year`."""
        settings = self.settings
        names = filter(None, [*settings.drivers, settings.travel_time])
        readers = {name: self.reader((replace or {}).get(name, name), year) for name in names}
        if not settings.travel_time:
            mass = state.land == self.form.residential if state.people is None else state.people
            reach = potential(mass, self.grid.cell_metres(self.grid.extent))
        for region in self.regions:
            box, inside = region.box, self.inside(region)
            values = {name: reader.read(box)[inside] for name, reader in readers.items()}
            if settings.travel_time:
                accessibility = from_travel_time(values[settings.travel_time])
            else:
                rows, cols = np.nonzero(inside)
                accessibility = reach.at(rows + box.row, cols + box.col)
            patch = RegionState(
                inside,
                self.halo,
                cell_sides(self.grid, box),
                self.around(state.land, region),
                None if state.people is None else self.around(state.people, region, np.nan),
                accessibility,
                {name: values[name] for name in settings.drivers},
                self.around(recent.is_new, region) / np.float32(recent.years) if recent else None,
            )
            yield region, patch

    def split(self, whole: Array, zero_is_nodata: bool) -> Iterator[tuple[Tile, Array]]:
        """The tiles that the regions touch, with 0 outside the regions."""
        for tile in self.tiles:
            window = self.grid.window(tile)
            cells = self.grid.cut(whole, window, 0) * (self.grid.cut(self.labels, window, 0) > 0)
            yield tile, np.where(cells == 0, np.nan, cells) if zero_is_nodata else cells

    def _source(self, layer_id: str) -> TileReader:
        layer = next(layer for layer in self.session.layers if layer.id == layer_id)
        return self.session.reader(self._tiles, layer)
