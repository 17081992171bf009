"""First runs and unchanged runs."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.big_case import big_case
from benchmarks.kit import STUDIES, Bench, python, seconds, show

CASES = {"a tiny study": 0.001, "26 million cells": 1}


def measure(bench: Bench) -> None:
    studies = {case: big_case(bench.folder, size) for case, size in CASES.items()}
    if (real := STUDIES / "buenos_aires").is_dir():
        study = (
            shutil.copytree(real, bench.folder / real.name, copy_function=shutil.copyfile)
            / "study.yml"
        )
        study.parent.chmod(0o755)
        study.write_text(study.read_text().replace("name: ", "name: bench_", 1))
        studies["Buenos Aires"] = study
    for case, study in studies.items():
        first, again, dbt = _times(bench, study)
        query = min(python("-m", "ecumene", "sql", study, "select 1").seconds for _ in range(3))
        show(f"{case}: a first run", first, "s")
        show("an unchanged run", again, "s")
        show('that over `ecumene sql STUDY "select 1"`', again / query, "×", at_most=3)
        show("an unchanged stock `dbt run`", dbt, "s")


def _times(bench: Bench, study: Path) -> tuple[float, float, float]:
    script = 'eval "$("$0" -m ecumene env "$1")"; dbt run --quiet'

    def dbt() -> None:
        subprocess.run(["bash", "-ec", script, sys.executable, study], check=True)

    return bench.run(study).seconds, python("-m", "ecumene", "run", study).seconds, seconds(dbt, 2)
