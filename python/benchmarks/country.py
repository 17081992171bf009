"""A whole country as people really run it: default methods, groups, projections and catchments."""

from functools import partial

from benchmarks.country_case import GROUPS, country_case, country_study, jagged_study
from benchmarks.kit import Bench, python, seconds, show, show_memory
from ecumene.db.connect import connect, scalar

DISK = """
select sum(pg_total_relation_size(oid))::float8 / 1e9 from pg_class
where relkind = 'r' and relnamespace::regnamespace::text ~ '^bench_country(__raw|__work)?$'
"""


INTERVAL = """
select population_interval(st_buffer(st_point(lon, lat)::geography, %s)::geometry)
from (select avg(st_xmin(geom)), avg(st_ymin(geom)) from zones) as middle (lon, lat)
"""


def measure(bench: Bench) -> None:
    folder = country_case(bench.folder, 1)
    plain, plain_disk = bench.run(country_study(folder)), _disk(bench)
    show("a first run with default methods", plain.seconds, "s")
    show("its tables", plain_disk, "GB")
    export = "export", folder / "study.yml", "auto", "-o", folder / "auto.tif"
    show("the export of its map", python("-m", "ecumene", *export).seconds, "s")
    with connect(bench.url, "bench_country") as connection:
        for km in 10, 50, 150:
            taken = seconds(partial(connection.execute, INTERVAL, [1000.0 * km]), 2)
            show(f"population_interval in a circle of {km} km", taken, "s", at_most=0.3)
    forest = {"forest": {"covariates": ["buildings"], "mask": "buildings"}}
    masked = bench.run(country_study(folder, methods=forest))
    show("a first run with the forest under a mask", masked.seconds, "s")
    grouped = bench.run(country_study(folder, groups=True))
    show(
        f"with {len(GROUPS)} groups, the time over the default run's",
        grouped.seconds / plain.seconds,
        "×",
        at_most=1.2,
    )
    show("and the tables over those", _disk(bench) / plain_disk, "×")

    whole = bench.run(study := country_study(folder, groups=True, whole_job=True))
    show("with two projected years and 5,000 catchments too", whole.seconds, "s")
    show_memory(whole, at_most=1.5)
    report = python("-m", "ecumene", "report", study, "-o", folder / "report.html")
    show("its report", report.seconds, "s", at_most=8)

    jagged = bench.run(jagged_study(folder))
    show("one zone of two million vertices, with 500 catchments", jagged.seconds, "s")
    show_memory(jagged, at_most=1.5)

    large = bench.run(country_study(country_case(bench.folder, 10)))
    show("a first run on ten times the cells and zones", large.seconds, "s")
    show("  that over the country's", large.seconds / plain.seconds, "×", at_most=12)
    show_memory(large, at_most=1.5)


def _disk(bench: Bench) -> float:
    with bench.connect("bench_country") as connection:
        return float(scalar(connection, DISK))
