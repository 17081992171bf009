"""A country's buildings and homes, streamed from one file, against reading them with GeoPandas.

ECUMENE_BENCH_MILLIONS lists the numbers of footprints, by default `5`. With `5,50` it also shows
how time and memory grow, and needs about 15 GB of temporary disk.
"""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import shapely
import yaml
from pyproj import CRS

from benchmarks.kit import Bench, python, show, show_memory
from ecumene.demo.files import write_shapes
from ecumene.geo.grid import Array, transformer

UTM, WEST, SOUTH = "EPSG:32633", 200_000, 4_800_000
SIDE = 90_000  # metres of country for a million footprints
IN_TOWN, TOWN_RADIUS = 2000, 500  # footprints and metres; many footprints overlap
BATCH = 100_000
GEOPANDAS = (
    "import geopandas, sys; geopandas.read_parquet(sys.argv[1]).to_crs(sys.argv[2]).centroid"
)
LAYERS = {
    "cover": {"file": "buildings.parquet", "kind": "cover"},
    "height": {"file": "buildings.parquet", "kind": "intensive", "value": "height"},
}


def measure(bench: Bench) -> None:
    first, *larger = map(float, os.environ.get("ECUMENE_BENCH_MILLIONS", "5").split(","))
    cost = bench.run(write_buildings(bench.folder, first))
    peer = python("-c", GEOPANDAS, bench.folder / "buildings.parquet", UTM)
    show(f"a whole run with cover and height from {first:g} million footprints", cost.seconds, "s")
    ratio = cost.seconds / peer.seconds
    show("time over GeoPandas' reading, reprojecting and centroids", ratio, "×", at_most=2)
    show_memory(cost, at_most=1.5)
    peopled = bench.run(with_people(bench.folder, first))
    show("the same with the people in each building", peopled.seconds, "s")
    show_memory(peopled, at_most=1.5)
    for millions in larger:
        more = bench.run(write_buildings(bench.folder, millions))
        growth = more.seconds / millions / (cost.seconds / first)
        show(f"at {millions:g} million, time for each footprint", growth, "×", at_most=1)
        show_memory(more, at_most=1.5)
    points = bench.run(write_homes(bench.folder, 2 * first), "load")
    show(f"loading {2 * first:g} million points from CSV", points.seconds, "s")
    show_memory(points, at_most=1)


def write_buildings(folder: Path, millions: float) -> Path:
    """Turned rectangles in degrees, in no order. Returns the study."""
    geo = {
        "version": "1.0.0",
        "primary_column": "geometry",
        "columns": {"geometry": {"encoding": "WKB", "geometry_types": ["Polygon"]}},
    }
    schema = pa.schema(
        {"geometry": pa.binary(), "height": pa.float32(), "id": pa.int64()},
        {"geo": json.dumps(geo)},
    )
    random, corners = np.random.default_rng(1), np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
    with pyarrow.parquet.ParquetWriter(folder / "buildings.parquet", schema) as writer:
        for at in range(round(millions * 1e6 / BATCH)):
            across, along = random.uniform(3, 8, (2, BATCH, 1)) * corners[:, None]
            offsets = (across + 1j * along) * np.exp(1j * random.uniform(0, np.pi, (BATCH, 1)))
            rings = np.stack(_in_degrees(_places(millions, random)[:, None] + offsets), axis=-1)
            heights = random.uniform(3, 30, BATCH).astype(np.float32)
            writer.write_table(
                pa.table(
                    [
                        shapely.to_wkb(shapely.polygons(rings)),
                        heights,
                        at * BATCH + np.arange(BATCH),
                    ],
                    schema=schema,
                )
            )
    return _study(folder, millions, LAYERS)


def with_people(folder: Path, millions: float) -> Path:
    path = _study(folder, millions, {"cover": LAYERS["cover"] | {"id": "id"}})
    settings = yaml.safe_load(path.read_text())
    settings["population"]["buildings"] = "cover"
    path.write_text(yaml.safe_dump(settings))
    return path


def write_homes(folder: Path, millions: float) -> Path:
    random = np.random.default_rng(2)
    with (folder / "homes.csv").open("w") as file:
        for at in range(round(millions * 1e6 / BATCH)):
            x, y = np.round(_in_degrees(_places(millions, random)), 6)
            rows = pd.DataFrame({"x": x, "y": y, "n": random.integers(1, 9, BATCH)})
            rows.to_csv(file, header=not at, index=False)
    keys = {"x": "x", "y": "y", "crs": "EPSG:4326", "value": "n", "kind": "extensive"}
    return _study(folder, millions, {"cover": {"file": "homes.csv", **keys}})


def _places(millions: float, random: np.random.Generator) -> Array:
    """A batch of places in towns, as x + iy."""
    count, side = round(millions * 1e6 / IN_TOWN), SIDE * millions**0.5
    x, y = np.random.default_rng(0).uniform(0.03 * side, 0.97 * side, (2, count))
    east, north = random.normal(0, TOWN_RADIUS / 2, (2, BATCH))
    return random.choice(x + 1j * y, BATCH) + WEST + east + 1j * (SOUTH + north)


def _in_degrees(places: Array) -> tuple[Array, Array]:
    return transformer(CRS(UTM), CRS(4326)).transform(places.real, places.imag)


def _study(folder: Path, millions: float, layers: dict[str, dict[str, str]]) -> Path:
    step = SIDE * millions**0.5 / 5
    x, y = np.indices((5, 5)).reshape(2, -1) * step + [[WEST], [SOUTH]]
    columns = {"id": [*map(str, range(25))], "people": [100_000] * 25}
    write_shapes(folder / "regions.gpkg", UTM, shapely.box(x, y, x + step, y + step), columns)
    census = {"population": "people", "year": 2020}
    settings = {
        "name": "bench_footprints",
        "grid": {"crs": UTM, "cell": 100},
        "zones": {"regions": {"file": "regions.gpkg", "id": "id", "census": census}},
        "layers": layers,
        "population": {"from": "regions", "methods": {"built": {"weight": "cover"}}},
    }
    (path := folder / "footprints.yml").write_text(yaml.safe_dump(settings))
    return path
