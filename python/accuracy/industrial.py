"""The industrial classifier, and what leaving industry out does for the population map."""

from collections.abc import Iterator

from accuracy.kit import Score, pairs
from accuracy.population import ran_with

FURTHER = {"bv_ip": {"weight": "volume", "exclude": "industrial_probability"}}


def scores() -> Iterator[Score]:
    with ran_with("castellon/study.yml", lambda methods: methods | FURTHER) as results:
        errors = pairs(results, "select method, mae_pct from population_accuracy order by rank")
        right = pairs(results, "select design, overall_accuracy from industrial_accuracy")
        kappas = pairs(results, "select design, kappa from industrial_accuracy")
    for method in FURTHER:
        yield Score("Castellón", "%MAE", method, errors.pop(method), {"bv": errors["bv"]})
    yield Score("Castellón", "%MAE", "bv_is", errors.pop("bv_is"), errors, at_most=26)
    for design, target in ("full", 0.85), ("blocks", 0.8):
        # Half of the test cells are industrial.
        yield Score("Castellón", "overall accuracy", design, right[design], {"chance": 0.5}, target)
        yield Score("Castellón", "kappa", design, kappas[design], {"chance": 0})
