"""`ecumene run` from files to published results, with the database up and the study not in it."""

from benchmarks.big_case import big_case
from benchmarks.kit import Bench, python, show


def measure(bench: Bench) -> None:
    study = big_case(bench.folder, 1)
    bench.run(study)  # so that dbt has parsed the project, as it does once per installation
    ours = min(bench.run(study) for _ in range(2))
    peer = min(python("-m", "benchmarks._numpy_script", study.parent) for _ in range(2))
    show("NumPy script, 26 million cells", peer.seconds, "s")
    show("ecumene run", ours.seconds, "s")
    show("ecumene run over the script (the aim is 4)", ours.seconds / peer.seconds, "×", at_most=10)
    show("peak memory", ours.gigabytes, "GB", at_most=1.5)

    large = bench.run(big_case(bench.folder, 10))
    show("ecumene run, ten times the cells and zones", large.seconds, "s")
    show("that over the smaller run", large.seconds / ours.seconds, "×", at_most=12)
    show("peak memory", large.gigabytes, "GB", at_most=1.5)
