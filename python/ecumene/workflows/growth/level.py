"""The zones that growth is forecast for."""

from ecumene.common.problems import InputError, listing
from ecumene.study.schema import Study


def level_of(study: Study) -> str:
    """Those named, or else those of the census, or else the study's only ones."""
    assert study.growth is not None
    if study.growth.zones:
        return study.growth.zones
    if study.population:
        return study.population.source
    if len(study.zones) != 1:
        choices = listing(study.zones) or "add one under the study's `zones`"
        raise InputError(f"without `population`, `zones` must name a level of zones: {choices}")
    return next(iter(study.zones))
