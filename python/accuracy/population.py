"""Population methods, on census zones finer than those that they share out."""

from collections.abc import Iterator

from accuracy.kit import Score, pairs, ran

PLACES = {
    "Buenos Aires": "buenos_aires/forest.yml",
    "Belgium": "belgium/study.yml",
}


def scores() -> Iterator[Score]:
    for place, study in PLACES.items():
        with ran(study) as results:
            errors = pairs(results, "select method, mae_pct from population_accuracy order by rank")
        learned = {method: errors.pop(method) for method in ("forest", "occupancy")}
        for method, error in learned.items():
            yield Score(place, "%MAE", method, error, errors)
