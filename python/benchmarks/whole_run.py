"""`ecumene run` from files to published results, with the database up and the study not in it."""

from benchmarks.big_case import big_case
from benchmarks.kit import Bench, python, show, show_memory


def measure(bench: Bench) -> None:
    study = big_case(bench.folder, 1)
    ours = min(bench.run(study) for _ in range(2))
    peer = min(python("-m", "benchmarks._numpy_script", study.parent) for _ in range(2))
    show("NumPy script, 26 million cells", peer.seconds, "s")
    show("ecumene run", ours.seconds, "s")
    show("ecumene run over the script", ours.seconds / peer.seconds, "×", at_most=4)
    show_memory(ours, at_most=1.5)

    large = bench.run(big_case(bench.folder, 10))
    show("ecumene run, ten times the cells and zones", large.seconds, "s")
    show("that over the smaller run", large.seconds / ours.seconds, "×", at_most=12)
    show_memory(large, at_most=1.5)
