"""Maps of whole people that keep each zone's total.

A running total is rounded along each zone's cells, and a cell gets the step that it makes. Every
cell so gets its own value rounded up or down, and thinly settled land keeps its share, which
rounding the largest remainders up would give to the towns.
"""

from collections import defaultdict

import numpy as np

from ecumene.database.connect import configure
from ecumene.database.schemas import Schemas
from ecumene.database.session import Session, TileReader
from ecumene.errors import InputError
from ecumene.grid import Array, Tile
from ecumene.regrid.scan import groups
from ecumene.results import Results

COUNTS = """
select zone_id, census, fallback, tile_x, tile_y, cell
from (
    select method as map, year, zone_id, census, fallback from population_ledger
    union all
    select method || ':' || group_name, year, zone_id, census, fallback from group_ledger
) as ledger
inner join {raw}.zones using (zone_id)
where level = %s and map = %s and year = %s
"""


class WholePeople:
    """Gives a map's tiles in whole people. Ask for each tile once."""

    def __init__(self, results: Results, name: str, reader: TileReader) -> None:
        self.reader, self.level = reader, _source_level(results, name)
        run = results.published_run()
        raw = Schemas.of(results.name).raw
        configure(results.connection, [results.name, raw])
        self.session = Session(results.connection)
        [loaded] = self.session.rows("select settings, inputs from study")
        if loaded != (run["settings"], run["inputs"]):
            raise InputError("the study was loaded again after its last run; run it again first")

        held: dict[str | None, float] = {}
        for tile in reader.stored:
            for zone, _, people in self._zones(tile):
                held[zone] = held.get(zone, 0) + people.sum()
        # In a zone of many millions, float32's rounding adds up to whole people.
        counted = self._counted(name, raw)
        self.factors = {x: counted[x] / held[x] for x in counted if held.get(x)}
        self.so_far = dict.fromkeys(held, 0.0)

    def tile(self, tile: Tile) -> Array:
        size = self.reader.grid.tile_size
        whole = np.zeros(size * size, np.int32)
        for zone, cells, people in self._zones(tile) if tile in self.reader.stored else ():
            running = self.so_far[zone] + np.append(0, people.cumsum() * self.factors.get(zone, 1))
            whole[cells] = np.diff(np.floor(running + 0.5))
            self.so_far[zone] = running[-1]
        return whole.reshape(size, size)

    def _counted(self, name: str, raw: str) -> dict[str | None, float]:
        """The census people in each zone's cells, with those of zones that were put at a point."""
        counted: dict[str | None, float] = defaultdict(float)
        points: dict[Tile, list[tuple[int, float]]] = defaultdict(list)
        for zone, census, fallback, x, y, cell in self.session.rows(
            COUNTS.format(raw=raw), self.level, name, self.reader.key["year"]
        ):
            if fallback == "point":
                points[Tile(x, y)].append((cell, census))
            else:
                counted[zone] += census
        for tile, deposits in points.items():
            ids, position = self.session.zone_cells(self.level, tile)
            hosts = [*ids, None]
            for cell, census in deposits:
                counted[hosts[position.flat[cell]]] += census
        return counted

    def _zones(self, tile: Tile) -> list[tuple[str | None, Array, Array]]:
        """Each zone's cells in a tile, and their people. None stands for cells in no zone."""
        ids, position = self.session.zone_cells(self.level, tile)
        people = np.nan_to_num(self.reader.tile(tile).ravel().astype(float))
        return [([*ids, None][at], cells, people[cells]) for at, cells in groups(position.ravel())]


def _source_level(results: Results, name: str) -> str:
    study = results.study
    if study.population and name.split(":")[0] in (*study.methods, "growth_population"):
        return study.population.source
    if study.land_use and name == "land_use_population":
        return study.land_use.regions
    raise InputError(f"--integer is for maps of people, and `{name}` is not one")
