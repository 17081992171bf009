"""A whole run with `auto`, beside one with the forest: 76 million cells and five covariates."""

from benchmarks.covariate_case import COVARIATES, covariate_case, covariate_study
from benchmarks.kit import Bench, show, show_memory


def measure(bench: Bench) -> None:
    folder = covariate_case(bench.folder)
    forest, auto = (
        bench.run(covariate_study(folder, COVARIATES, {"learned": {key: COVARIATES}}))
        for key in ("covariates", "auto")
    )
    show("ecumene run with the forest", forest.seconds, "s")
    show("ecumene run with auto", auto.seconds, "s")
    show("auto over the forest", auto.seconds / forest.seconds, "×", at_most=1.5)
    show_memory(auto, at_most=1.5)
