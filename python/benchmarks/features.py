"""Surveys, hexagons, travel and buildings, on the whole country and on a tenth of one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import rasterio
import shapely
import yaml

import ecumene
from benchmarks.country_case import country_case, country_study
from benchmarks.kit import Bench, python, seconds, show, show_memory
from ecumene.demo.files import write_shapes
from ecumene.geo.grid import Array

CLUSTERS, ROADS, HOMES = 2000, 20_000, 2_000_000  # in the whole country
CLUSTER = 5  # cells a side
WEIGHTED = {"methods": {"buildings": {"weight": "buildings"}}}

Study = dict[str, Any]


class Country:
    """A generated country, to whose study each method adds one feature."""

    def __init__(self, parent: Path, size: float) -> None:
        self.folder, self.size = country_case(parent, size), size
        self.random = np.random.default_rng(4)
        with rasterio.open(self.folder / "buildings.tif") as file:
            self.buildings, self.transform, self.crs = file.read(1), file.transform, file.crs.wkt

    def survey(self, study: Study) -> None:
        col, row = np.unique(self._homes(CLUSTERS) // CLUSTER * CLUSTER, axis=1).astype(int)
        west, north = self.transform * (col, row)
        east, south = self.transform * (col + CLUSTER, row + CLUSTER)
        boxes, land = shapely.box(west, south, east, north), self.folder / "zones.gpkg"
        kept = shapely.contains(geopandas.read_file(land).union_all(), boxes)
        held = [self.buildings[y:, x:][:CLUSTER, :CLUSTER] for x, y in zip(col, row, strict=True)]
        people = np.round([4 * x.sum() * self.random.lognormal(0, 0.2) for x in held])
        census = {"census": {"population": "people", "year": 2020}}
        clusters = self._written("clusters.gpkg", boxes[kept], people=people[kept]) | census
        del study["zones"]["zones"]["census"]
        study["zones"]["clusters"], study["population"]["from"] = clusters, ["clusters", "zones"]

    def hexagons(self, study: Study) -> None:
        study["zones"]["hexagons"] = {"h3": 8}

    def travel(self, study: Study) -> None:
        starts = np.column_stack(self.transform * self._homes(ROADS))[:, None]
        steps = self.random.normal(
            self.random.normal(0, 300, starts.shape), 300, (len(starts), 30, 2)
        )
        lines = shapely.linestrings(starts + steps.cumsum(axis=1))
        self._written("roads.gpkg", lines, highway=np.full(len(lines), "secondary"))
        sites = {"file": "clinics.gpkg", "speed": "walking", "minutes": 60}
        study["zones"]["hour"] = {"nearest": sites, "id": "id"}
        study["layers"] |= {
            "roads": {"file": "roads.gpkg", "kind": "cover"},
            "clinics": {"file": "clinics.gpkg", "kind": "extensive"},
            "walking": {"speed_of": {"land": 4, "roads": "roads"}},
            "minutes": {"travel_time_to": "clinics", "speed": "walking"},
            "bands": {"classes_of": "minutes", "breaks": [30, 60, 120]},
        }
        study["population"] |= WEIGHTED
        study["zonal"] = {"layers": ["minutes", "bands"]}

    def footprints(self, study: Study) -> None:
        x, y = self.transform * self._homes(HOMES)
        homes = {"id": np.arange(len(x)).astype(str)}
        frame = geopandas.GeoDataFrame(
            homes, geometry=shapely.box(x, y, x + 9, y + 8), crs=self.crs
        )
        frame.to_parquet(self.folder / "homes.parquet")
        study["layers"]["homes"] = {"file": "homes.parquet", "id": "id", "kind": "cover"}
        study["population"] |= {"methods": {"homes": {"weight": "homes"}}, "buildings": "homes"}

    def study(self, feature: Callable[["Country", Study], None]) -> Path:
        path = country_study(self.folder, groups=feature is Country.travel)
        feature(self, study := yaml.safe_load(path.read_text()))
        path.write_text(yaml.safe_dump(study))
        return path

    def _homes(self, count: int) -> Array:
        """Places in built cells, as [column and row, place]."""
        built = self.random.choice(np.flatnonzero(self.buildings), round(self.size * count))
        cells = np.array(np.divmod(built, self.buildings.shape[1]))[::-1]
        return cells + self.random.random(cells.shape)

    def _written(self, file: str, shapes: Array, **columns: Array) -> Study:
        ids = {"id": np.arange(len(shapes)).astype(str)}
        write_shapes(self.folder / file, self.crs, shapes, ids | columns)
        return {"file": file, "id": "id"}


# Each feature with its main result, and a question about a polygon.
FEATURES = {
    Country.survey: ("zone_summary", "population_interval({})"),
    Country.hexagons: ("zone_summary", "population_interval({})"),
    Country.travel: ("zone_class_groups", "zonal_classes('bands', {})"),
    Country.footprints: ("building_population", "population_within({})"),
}
CIRCLE = """(
    select st_buffer(st_point(avg(st_xmin(geom)), avg(st_ymin(geom)))::geography, 10000)::geometry
    from zones where level = 'zones'
)"""


def measure(bench: Bench) -> None:
    tenth, whole = Country(bench.folder, 0.1), Country(bench.folder, 1)
    for feature, (table, question) in FEATURES.items():
        small = bench.run(tenth.study(feature))
        large = bench.run(study := whole.study(feature))
        show(f"{feature.__name__}: a first run", large.seconds, "s")
        show("  that over a tenth of the country", large.seconds / small.seconds, "×", at_most=12)
        show_memory(large)
        with ecumene.open(study) as results:
            ask = partial(results.query, f"select * from {question.format(CIRCLE)}")
            show(f"  {question.partition('(')[0]} in a circle of 10 km", seconds(ask, 2), "s")
            show(f"  {table} in Python", seconds(partial(results.table, table)), "s")
        page = python("-m", "ecumene", "view", study, "-o", bench.folder / "map.html")
        show("  the viewer as one file", page.seconds, "s")
