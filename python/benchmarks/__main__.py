"""Runs each module here that has a `measure(bench)`, or those named as arguments."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks.kit import Bench
from ecumene.common.environment import collect_garbage_rarely

PARTS = [x.name for x in pkgutil.iter_modules([str(Path(__file__).parent)]) if x.name[0] != "_"]

collect_garbage_rarely()  # as the command does; the peers that run in this process get it too
with tempfile.TemporaryDirectory(prefix="ecumene_bench_") as folder, Bench(Path(folder)) as bench:
    for name in sys.argv[1:] or PARTS:
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "measure"):
            print(f"\n{name}: {(module.__doc__ or '').splitlines()[0]}", flush=True)
            module.measure(bench)
