"""Which maps to make: each method in each census year, with that year's layers."""

import itertools
import math
from collections import defaultdict
from typing import Any

from ecumene.catalogue import Layer, latest
from ecumene.errors import InputError, listing
from ecumene.kinds import EXTENSIVE
from ecumene.load.loader import Loader
from ecumene.population.learned.plan import plan_learned
from ecumene.population.settings import Population
from ecumene.progress import say

# A map is asked for by name alone.
WORKFLOW_MAPS = {
    "built_fraction",
    "built_fraction_labels",
    "growth",
    "growth_interpolated",
    "growth_population",
    "growth_probability",
    "industrial",
    "industrial_agreement",
    "industrial_probability",
    "land_use",
    "land_use_agreement",
    "land_use_population",
    "urbanisation",
    "urbanisation_level1",
    "all",
}


def plan(population: Population, loader: Loader) -> None:
    if population.source not in loader.census:
        return  # its problem is already noted
    counted = loader.census_years(population.source)
    years = sorted(set(population.years or counted))
    if uncounted := set(years) - set(counted):
        raise InputError(f"`years`: the census of {population.source} lacks {listing(uncounted)}")
    if taken := WORKFLOW_MAPS.intersection(population.methods):
        raise InputError(f"`{taken.pop()}` names another result; give the method another name")

    maps, roles = [], []
    blends: list[dict[str, Any]] = []
    for name, method in population.methods.items():
        loader.layers.extend(Layer(name, x, EXTENSIVE, 0, "method", as_of=x) for x in years)
        with loader.problems.at(f"population.methods.{name}"):
            if method.weight and loader.layers.at(method.weight).kind.has_classes:
                raise InputError(
                    f"`{method.weight}` holds classes, which are no weights. Use it as a `mask`, "
                    "or load it with `kind: cover` and the inhabited `classes`."
                )
            form = {"is_learned": method.is_learned, "is_blend": bool(method.blend)}
            form["has_weight"] = bool(method.weight)
            for year in years:
                used = {
                    role: loader.layers.at(layer, year)
                    for role in ("weight", "mask", "exclude")
                    if (layer := getattr(method, role))
                }
                maps.append({"method": name, "year": year, "level": population.source} | form)
                roles += [_role(name, year, *pair) for pair in used.items()]
                as_of = latest([year, *(layer.as_of for layer in used.values())])
                loader.layers.update(loader.layers.at(name, year, method=True), as_of=as_of)
            if method.blend:
                shares = _shares(population, name).items()
                blends += [{"method": name, "part": x, "share": share} for x, share in shares]
    loader.add_records("population.maps", maps)
    loader.add_records("population.roles", roles)
    loader.add_records("population.blends", blends)
    plan_learned(population, loader, years)
    for blend, year in itertools.product(blends, years):
        whole, part = (loader.layers.at(blend[x], year, method=True) for x in ("method", "part"))
        loader.layers.update(whole, as_of=latest([whole.as_of, part.as_of]))
    for level in population.validate_on:
        if level in loader.census:
            with loader.problems.at("population.validate_on"):
                _check_validation(loader, population.source, level, years)
    levels = dict.fromkeys(population.validate_on)
    loader.add_records("population.validation", ({"level": level} for level in levels))


def _role(method: str, year: int, role: str, layer: Layer) -> dict[str, Any]:
    """How a map reads its `weight`, `mask` or `exclude`."""
    return {
        "method": method,
        "year": year,
        "role": role,
        "layer_id": layer.id,
        "is_count": layer.kind.is_count,
        "is_share": layer.kind.is_share,
        "is_dated": layer.kind.is_dated,
        "has_gaps": layer.has_gaps and role != "exclude",
        "absent_is_unknown": math.isnan(layer.fill),
        "unknown_id": layer.unknown_id,
    }


def _shares(population: Population, name: str, within: tuple[str, ...] = ()) -> dict[str, float]:
    """A method as shares of methods that are not blends."""
    if name in within:
        raise InputError(f"a blend cannot hold itself: {' → '.join([*within, name])}")
    parts = population.methods[name].blend
    if not parts:
        return {name: 1.0}
    shares: dict[str, float] = defaultdict(float)
    for part in parts:
        for method, share in _shares(population, part, (*within, name)).items():
            shares[method] += share / len(parts)
    return shares


def _check_validation(loader: Loader, source: str, level: str, years: list[int]) -> None:
    if level == source:
        raise InputError(f"`{level}` is the source of the counts, so it cannot test the maps")
    shared = sorted(set(years).intersection(loader.census_years(level)))
    if not shared:
        raise InputError(
            f"{level} is counted in {listing(loader.census_years(level))} and the maps are for "
            f"{listing(years)}, so there is no year to compare"
        )
    totals = [loader.census[name].groupby("year").population.sum() for name in (source, level)]
    for year in shared:
        if abs(totals[1][year] - totals[0][year]) > 0.01 * totals[0][year]:
            say(
                f"In {year}, {source} holds {totals[0][year]:,.0f} people and {level} "
                f"{totals[1][year]:,.0f}. Where they cover the same land, the gap counts as error."
            )
