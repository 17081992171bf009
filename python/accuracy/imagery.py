"""The networks on Bolzano with default settings, against the baselines, at 10 m and at 100 m."""

from collections.abc import Iterator

from accuracy.kit import Score, pairs, ran
from ecumene.study.workflows.imagery import BOOSTED, FOREST, MEAN


def scores() -> Iterator[Score]:
    with ran("bolzano/study.yml") as results:
        fine = pairs(results, "select model, r2 from imagery_accuracy order by model")
        coarse = pairs(results, "select model, r2_100m from imagery_accuracy order by model")
    for measure, r2, target in ("R² at 10 m", fine, 0.57), ("R² at 100 m", coarse, None):
        baselines = {name: r2.pop(name) for name in (BOOSTED, FOREST)}
        yield Score("Bolzano", measure, MEAN, r2.pop(MEAN), baselines, target)
        yield from (Score("Bolzano", measure, *network, baselines) for network in r2.items())
