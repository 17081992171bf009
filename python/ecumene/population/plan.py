"""Which maps to make: each method in each census year, with that year's layers."""

from collections import defaultdict

from ecumene.catalogue import Layer
from ecumene.errors import InputError, listing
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
    "industrial_probability",
    "land_use",
    "land_use_population",
    "urbanisation",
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

    maps, blends = [], []
    for name, method in population.methods.items():
        loader.layers.extend(Layer(name, year, "extensive", 0, "method") for year in years)
        with loader.problems.at(f"population.methods.{name}"):
            form = {"is_learned": method.is_learned, "is_blend": bool(method.blend)}
            for year in years:
                layers = {
                    f"{key}_id": loader.layers.at(layer, year).id
                    for key in ("weight", "mask", "exclude")
                    if (layer := getattr(method, key))
                }
                maps.append({"method": name, "year": year, **layers, **form})
            if method.blend:
                shares = _shares(population, name).items()
                blends += [{"method": name, "part": x, "share": share} for x, share in shares]
            if method.weight and loader.layers.at(method.weight).kind in (
                "categorical",
                "year_built",
            ):
                raise InputError(
                    f"`{method.weight}` holds classes, which are no weights. Use it as a `mask`, "
                    "or load it with `kind: cover` and the inhabited `classes`."
                )
    loader.add_records("population.maps", (row | {"level": population.source} for row in maps))
    loader.add_records("population.blends", blends)
    plan_learned(population, loader, years)
    for level in population.validate_on:
        if level in loader.census:
            with loader.problems.at("population.validate_on"):
                _check_validation(loader, population.source, level, years)
    levels = dict.fromkeys(population.validate_on)
    loader.add_records("population.validation", ({"level": level} for level in levels))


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
