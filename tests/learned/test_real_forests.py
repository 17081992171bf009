import pytest


@pytest.mark.parametrize(
    "file, people, most",
    [
        ("buenos_aires/forest.yml", 2_890_151, {"forest": 44.5, "occupancy": 39}),
        ("belgium/study.yml", 11_538_620, {"forest": 20.5, "occupancy": 17}),
    ],
)
def test_forests_match_the_reference_and_occupancy_is_best(real_study, file, people, most):
    study = real_study(file)
    errors = dict(study.rows("select method, mae_pct from population_accuracy order by rank"))
    assert next(iter(errors)) == "occupancy"
    for method, limit in most.items():
        assert errors[method] <= limit
        assert study.map(method).sum(dtype=float) == pytest.approx(people, abs=1)
    assert study.value("select min(coverage_pct) from population_interval_coverage") > 80
