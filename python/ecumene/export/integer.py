"""Maps of whole people that keep each zone's total.

A running total is rounded along each zone's cells, and a cell gets the step that it makes. Every
cell so gets its own value rounded up or down, and thinly settled land keeps its share, which
rounding the largest remainders up would give to the towns.
"""

import numpy as np

from ecumene.database.connect import configure
from ecumene.database.schemas import Schemas
from ecumene.database.session import Session, TileReader
from ecumene.errors import InputError
from ecumene.grid import Array, Tile
from ecumene.regrid.scan import groups
from ecumene.results import Results


class WholePeople:
    """Gives a map's tiles in whole people. Ask for each tile once."""

    def __init__(self, results: Results, name: str, reader: TileReader) -> None:
        self.reader, self.level = reader, _source_level(results, name)
        run = results.published_run()
        configure(results.connection, [results.name, Schemas.of(results.name).raw])
        self.session = Session(results.connection)
        [loaded] = self.session.rows("select settings, inputs from study")
        if loaded != (run["settings"], run["inputs"]):
            raise InputError("the study was loaded again after its last run; run it again first")

        held: dict[str | None, float] = {}
        for tile in reader.stored:
            for zone, _, people in self._zones(tile):
                held[zone] = held.get(zone, 0) + people.sum()
        # In a zone of many millions, float32's rounding adds up to whole people.
        query = "select zone_id, census from population_ledger where (method, year) = (%s, %s)"
        census = dict(self.session.rows(query, name, reader.key["year"]))
        self.factors = {
            zone: census[zone] / total if np.isclose(census.get(zone, -1), total, 1e-6, 0) else 1
            for zone, total in held.items()
            if total > 0
        }
        self.so_far = dict.fromkeys(held, 0.0)

    def tile(self, tile: Tile) -> Array:
        size = self.reader.grid.tile_size
        whole = np.zeros(size * size, np.int32)
        for zone, cells, people in self._zones(tile) if tile in self.reader.stored else ():
            running = self.so_far[zone] + np.append(0, people.cumsum() * self.factors.get(zone, 1))
            whole[cells] = np.diff(np.floor(running + 0.5))
            self.so_far[zone] = running[-1]
        return whole.reshape(size, size)

    def _zones(self, tile: Tile) -> list[tuple[str | None, Array, Array]]:
        """Each zone's cells in a tile, and their people. None stands for cells in no zone."""
        ids, position = self.session.zone_cells(self.level, tile)
        people = np.nan_to_num(self.reader.tile(tile).ravel().astype(float))
        return [([*ids, None][at], cells, people[cells]) for at, cells in groups(position.ravel())]


def _source_level(results: Results, name: str) -> str:
    study = results.study
    if study.population and name in (*study.methods, "growth_population"):
        return study.population.source
    if study.land_use and name == "land_use_population":
        return study.land_use.regions
    raise InputError(f"--integer is for maps of people, and `{name}` is not one")
