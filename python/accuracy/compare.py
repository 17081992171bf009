"""Published maps and plain methods, by their goodness-of-fit ratio against a reference."""

from collections.abc import Iterator

from accuracy.kit import Score, pairs, ran

PLACES = {
    "Belgium": ("belgium/compare.yml", "ghs_pop"),
    "São Miguel": ("sao_miguel/study.yml", "gpw"),
}
GOFR = (
    "select map, gofr from map_accuracy where resolution = 'native' and zone_id is null order by 2"
)


def scores() -> Iterator[Score]:
    for place, (study, published) in PLACES.items():
        with ran(study) as results:
            ratios = pairs(results, GOFR)
        yield Score(place, "GOFR", published, ratios.pop(published), ratios)
