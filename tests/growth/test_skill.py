import pytest

MERIT = "select model, figure_of_merit from growth_accuracy where year = %s"


def test_valledupar_is_near_its_baselines_with_a_fair_demand(real_study):
    study = real_study("valledupar/study.yml")
    merit = dict(study.rows(MERIT, 2015))
    assert merit["forecast"] > 0.9 * merit["neighbours"] > merit["no_change"] == 0
    assert (
        study.value("select misses from growth_accuracy where (model, year) = ('no_change', 2015)")
        == 783
    )
    assert 783 / 3 < study.value("select sum(converted) from growth_demand") < 783 * 3


def test_the_generated_country_is_forecast_in_many_zones(demo):
    merit = dict(demo.rows(MERIT, 2020))
    assert merit["forecast"] >= merit["neighbours"] > merit["edge"]  # `auto` may take the baseline
    zones = demo.frame(
        "select hits + misses as seen, hits + false_alarms as built from growth_scores "
        "where (model, year) = ('forecast', 2020) and zone_id is not null"
    )
    assert len(zones) == 36 and zones.seen.corr(zones.built) > 0.7
    assert zones.built.sum() == pytest.approx(zones.seen.sum(), rel=0.25)
    assert "Growth by 2025" in demo.output


def test_the_generated_countrys_probabilities_beat_the_base_rate(demo):
    bands = demo.frame("select * from growth_reliability where year = 2020")
    rate = bands.built_cells.sum() / bands.cells.sum()
    assert (bands.brier * bands.cells).sum() / bands.cells.sum() < 0.8 * rate * (1 - rate)
