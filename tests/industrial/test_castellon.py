import pytest


@pytest.fixture(scope="module")
def city(real_study):
    return real_study("castellon/study.yml")


def test_height_and_use_each_improve_the_map(city):
    scores = dict(city.rows("select method, mae_pct from population_accuracy order by rank"))
    assert list(scores) == ["bv_is", "bv", "bf", "bm"]
    assert scores.pop("bv_is") <= 26
    assert scores == pytest.approx({"bm": 65, "bf": 56, "bv": 32}, abs=2.5)


def test_the_classifier_is_accurate_also_on_blocks_that_it_never_saw(city):
    scores = dict(city.rows("select design, overall_accuracy from industrial_accuracy"))
    assert set(scores) == {"full", "internal", "blocks"}  # one area, so none to leave out
    assert scores["full"] >= 0.85
    assert 0.80 <= scores["blocks"] < scores["full"]
