"""A forest on 76 million cells: its first run and export, and runs after one edit."""

import shapely

from benchmarks.big_case import case_grid
from benchmarks.covariate_case import COVARIATES, TIMES, covariate_case, covariate_study
from benchmarks.kit import Bench, python, show, show_memory
from ecumene.demo.files import write_shapes

LAYERS = [*COVARIATES[:3], "settled"]
FOREST = {"forest": {"covariates": COVARIATES[:3], "mask": "settled"}}
CLINICS = 200


def measure(bench: Bench) -> None:
    folder, grid = covariate_case(bench.folder), case_grid(TIMES)
    study = covariate_study(folder, LAYERS, FOREST)
    export = "-m", "ecumene", "export", study, "forest", "-o", bench.folder / "forest.tif"
    first, exported = bench.run(study), python(*export).seconds
    show("a first run", first.seconds, "s")
    show_memory(first, at_most=1.5)
    show("the export", exported, "s")

    steps = range(CLINICS)
    sites = shapely.points([grid.to_world(40 * n + 300, 1500 * (n % 5) + 900) for n in steps])
    write_shapes(folder / "near.gpkg", grid.wkt, shapely.buffer(sites, 5000), {"id": [*steps]})
    methods = FOREST | {"plain": {"weight": "built"}}
    edits = {
        "an unchanged run": (FOREST, {}),
        "adding a plain method": (methods, {}),
        f"adding a level of {CLINICS} zones": (
            methods,
            {"near": {"file": "near.gpkg", "id": "id"}},
        ),
    }
    for edit, (chosen, levels) in edits.items():
        again = python("-m", "ecumene", "run", covariate_study(folder, LAYERS, chosen, **levels))
        show(edit, again.seconds, "s")
        show("that over the first run", again.seconds / first.seconds, "×", at_most=0.25)
