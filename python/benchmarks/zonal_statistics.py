"""The zonal workflow on 26 million cells and 2,000 zones, against exactextract."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import yaml
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource

from benchmarks.big_case import big_case
from benchmarks.kit import Bench, seconds, show
from benchmarks.zonal import time_setup
from ecumene.db.compiled import compiled
from ecumene.db.connect import avoid_nested_loops
from ecumene.db.schemas import Schemas

STATISTICS = ["sum", "mean", "min", "max", "stdev", "count"]
LAYERS = 12


def measure(bench: Bench, times: float = 1) -> None:
    study = big_case(bench.folder, times)
    raster, base = study.with_name("weights.tif"), yaml.safe_load(study.read_text())

    def variant(name: str, **settings: Any) -> Path:
        path = study.with_name(f"{name}.yml")
        path.write_text(yaml.safe_dump(base | {"name": name} | settings))
        bench.run(path)
        return path

    peopled = variant("bench_people_mean", zonal={"layers": "weights"})
    shapes, setup = time_setup(bench, peopled)
    features = [{"type": "Feature", "geometry": json.loads(shapely.to_geojson(x))} for x in shapes]

    def compare(what: str, name: str, layer: str, statistics: list[str], **weights: str) -> float:
        found: list[Any] = []
        zones = JSONFeatureSource(features)
        peer = seconds(
            lambda: found.extend(exact_extract(str(raster), zones, statistics, **weights))
        )
        ours, deviations = _ours(bench, name, layer)
        np.testing.assert_allclose(deviations, [x["properties"]["stdev"] for x in found], rtol=1e-4)
        show(what, ours, "s")
        show("  our speed over exactextract", peer / ours, "×", at_least=4)
        return peer

    weighted = [*STATISTICS, "weighted_mean"]
    compare("one layer, with people_mean", "bench_people_mean", "%", weighted, weights=str(raster))

    layers = {f"layer_{n:02}": base["layers"]["weights"] for n in range(LAYERS)}
    grid, zonal = {"like": "layer_00"}, {"layers": list(layers)}
    variant("bench_layers", grid=grid, layers=layers, zonal=zonal, population=None)
    peer = compare("one layer, in a study without people", "bench_layers", "layer_00", STATISTICS)
    ours = setup.indexing + _ours(bench, "bench_layers", "%")[0]
    show(f"{LAYERS} layers, with the indexing", ours, "s")
    show(
        f"  our speed over {LAYERS} times exactextract's one", LAYERS * peer / ours, "×", at_least=4
    )


def _ours(bench: Bench, study: str, layers: str) -> tuple[float, list[float]]:
    """The seconds that dbt's SQL for `zone_statistics` takes, and its standard deviations."""
    query = compiled(Schemas.of(study)).queries["zone_statistics"]
    with bench.connect(study) as db, db.transaction(force_rollback=True):
        db.execute("delete from zonal_layers where layer not like %s", [layers])
        avoid_nested_loops(db)  # as a run does
        taken = seconds(lambda: db.execute(f"create unlogged table again as ({query})"))
        return taken, [x for (x,) in db.execute("select stddev from again order by zone_id")]
