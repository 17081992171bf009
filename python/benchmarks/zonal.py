"""Zonal sums and redistribution in SQL, on 26 million cells and 2,000 zones."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import rasterstats
import shapely
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource

from benchmarks.big_case import ZONES, big_case
from benchmarks.kit import Bench, seconds, show
from ecumene.database.connect import Connection
from ecumene.database.runs import Run
from ecumene.database.session import Session
from ecumene.home import home
from ecumene.load.loader import Loader
from ecumene.load.store import DatabaseStore
from ecumene.load.zones import index_levels, read_levels
from ecumene.study.read import read_study

SAMPLE = 100  # zones on which the map algebra is timed

OURS = """
select zone_id, sum(total) from tiles, {}(rast, 'study', 'zones', tile_x, tile_y)
group by zone_id order by zone_id
"""
# The peers get what they would have in a tuned database: outlines in the grid's CRS, and indexes.
PREPARE = """
create unlogged table outlines with (fillfactor = 10) as
select zone_id, population, st_transform(geom, 3035) as geom from zones join census using (zone_id);
create index on outlines using gist (geom);
create index on tiles using gist (st_convexhull(rast));
analyze outlines, tiles
"""
CLIP = """
select zone_id, sum((st_summarystats(st_clip(rast, geom))).sum)
from outlines join tiles on st_convexhull(rast) && geom
group by zone_id order by zone_id
"""
MAP_ALGEBRA = f"""
create unlogged table by_map_algebra as
with pieces as materialized (
    select zone_id, population, tile_x, tile_y, st_clip(rast, geom) as rast
    from (select * from outlines order by zone_id limit {SAMPLE}) as outlines
    join tiles on st_intersects(st_convexhull(rast), geom)
),
factors as (
    select zone_id, min(population) / sum((st_summarystats(rast)).sum) as factor
    from pieces group by zone_id
)
select tile_x, tile_y, st_union(st_mapalgebra(rast, 1, '32BF', '[rast] * ' || factor)) as rast
from pieces join factors using (zone_id) group by tile_x, tile_y
"""


def measure(bench: Bench) -> None:
    study = big_case(bench.folder, 1)
    bench.run(study)
    shapes = _time_indexing(bench, study)
    features = [{"type": "Feature", "geometry": json.loads(shapely.to_geojson(x))} for x in shapes]
    raster = str(study.with_name("weights.tif"))
    with bench.connect("bench_1") as db:
        db.execute(PREPARE)

        def sql_sums(query: str) -> Callable[[], Iterable[float]]:
            return lambda: [total for _, total in db.execute(query)]

        centres = _timed("by cell centre", sql_sums(OURS.format("zone_sums")), 3)
        _compare(centres, "ST_Clip with ST_SummaryStats", sql_sums(CLIP), 8)
        _compare(
            centres,
            "rasterstats",
            lambda: [x["sum"] for x in rasterstats.zonal_stats(features, raster, stats="sum")],
            15,
        )
        _compare(
            _timed("by exact cover", sql_sums(OURS.format("covered_sums")), 3),
            "exactextract",
            lambda: [
                zone["properties"]["sum"]
                for zone in exact_extract(raster, JSONFeatureSource(features), "sum")
            ],
            2,
        )
        _redistribution(db)


def _time_indexing(bench: Bench, study: Path) -> np.ndarray:
    """Index the zones again in a transaction that is undone. Returns their shapes."""
    with Run(bench.url, "bench_1", None) as run, run.connection.transaction(force_rollback=True):
        grid = Session(run.connection).grid
        run.connection.execute("delete from parts where not starts_with(part, 'layer:')")
        loader = Loader(read_study(study), study.parent, DatabaseStore(run.connection))
        read_levels(loader)
        loader.add_grid("study", grid)
        show("indexing, both ways, once", seconds(lambda: index_levels(loader, "study")), "s")
    return loader.zones["zones"].shapes


def _timed(
    what: str, sums: Callable[[], Iterable[float]], repeats: int = 1
) -> tuple[float, list[float]]:
    found: list[list[float]] = []
    elapsed = seconds(lambda: found.append(list(sums())), repeats)
    show(what, elapsed, "s")
    return elapsed, found[0]


def _compare(
    ours: tuple[float, list[float]], peer: str, sums: Callable[[], Iterable[float]], target: float
) -> None:
    elapsed, theirs = _timed(f"  {peer}", sums)
    np.testing.assert_allclose(ours[1], theirs, rtol=1e-3)
    show(f"  speed over {peer}", elapsed / ours[0], "×", at_least=target)


def _redistribution(db: Connection) -> None:
    """Time the SQL that dbt compiled, from the loaded weights to the stored map."""
    compiled = home() / "dbt/bench_1/target/compiled/ecumene/models/population"
    ours = 0.0
    for model in "population_weights", "population_factors", "population_tiles":
        query = (compiled / f"{model}.sql").read_text()
        create = (
            f"create unlogged table again with (fillfactor = 10) as ({query}); drop table again"
        )
        ours += seconds(partial(db.execute, create), 2)
    peer = seconds(lambda: db.execute(MAP_ALGEBRA)) * ZONES / SAMPLE
    show("redistribution", ours, "s")
    show(f"  ST_Clip, ST_MapAlgebra, ST_Union, scaled up from {SAMPLE} zones", peer, "s")
    show("  speed over that", peer / ours, "×", at_least=10)
