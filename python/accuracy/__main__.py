"""Prints one table from each module here that has `scores()`, or from those named as arguments."""

import importlib
import pkgutil
import sys
from pathlib import Path

from benchmarks.kit import STUDIES

PARTS = [x.name for x in pkgutil.iter_modules([str(Path(__file__).parent)]) if x.name[0] != "_"]

if not STUDIES.is_dir():
    sys.exit("The real studies are not in ../shared/studies.")
print("| Place | Measure | Model | Score | Baselines | Target |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or PARTS:
    for score in getattr(importlib.import_module(f"accuracy.{name}"), "scores", list)():
        baselines = ", ".join(f"{model} {value:.3g}" for model, value in score.baselines.items())
        cells = *score[:3], f"{score.value:.3g}", baselines, score.verdict
        print(f"| {' | '.join(cells)} |", flush=True)
