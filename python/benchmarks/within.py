"""`population_within` on circles of 5 km, on maps of 2.6 and 26 million cells."""

from functools import partial

from benchmarks.big_case import big_case, case_grid
from benchmarks.kit import Bench, seconds, show
from ecumene.outputs.results import Results

CIRCLES = 50
ALONG_THE_DIAGONAL = f"""
create temporary table circles as
select st_buffer(st_point(%s + n * 2531.0, %s - n * 2377.0, 3035), 5000) as geom
from generate_series(3, {CIRCLES + 2}) as n
"""
OURS = "select sum(population_within(geom)) from circles"
CLIP = """
select sum((st_summarystats(st_clip(rast, geom))).sum)
from circles join maps
on tile_geom && st_transform(geom, 4326) and st_intersects(rast::geometry, geom)
"""


def measure(bench: Bench) -> None:
    times = []
    for size in 0.1, 1:
        study, grid = big_case(bench.folder, size), case_grid(size)
        bench.run(study)
        with Results(study) as results:
            results.connection.execute(ALONG_THE_DIAGONAL, [grid.west, grid.north])
            ours, peer = (seconds(partial(results.query, x), 3) / CIRCLES for x in (OURS, CLIP))
        cells = f"{grid.width * grid.height / 1e6:.2g} million cells"
        show(f"one circle by exact cover, {cells}", ours * 1000, "ms")
        show("  ST_Clip with ST_SummaryStats, by cell centre", peer * 1000, "ms")
        times.append(ours)
    show("time over that of ST_Clip", ours / peer, "×", at_most=1.5)
    show("time on ten times the map", times[1] / times[0], "×")
