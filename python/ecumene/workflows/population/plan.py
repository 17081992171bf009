"""Which maps to make: each method in each year, with that year's layers.

Only the maps of census years enter the catalogue of layers, so no later workflow can take a
projected map for an observed one.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say
from ecumene.db.freshness import digest
from ecumene.geo.kinds import EXTENSIVE
from ecumene.ingest.loader import Loader
from ecumene.ingest.zones.census import GROUP
from ecumene.study.catalogue import Layer, latest
from ecumene.study.leaks import left_out
from ecumene.study.workflows.population import Population
from ecumene.workflows.population.plan_buildings import plan_buildings
from ecumene.workflows.population.plan_learned import plan_learned
from ecumene.workflows.population.plan_modelled import plan_modelled
from ecumene.workflows.population.plan_projection import (
    project,
    projected_years,
    spreads,
    with_groups_of,
)
from ecumene.workflows.population.plan_validation import plan_validation
from ecumene.workflows.population.tables import (
    BlendPart,
    CatchmentLevel,
    DesignWeight,
    GroupCount,
    LayerRole,
    ModelledZone,
    PopulationMap,
    ProjectedCount,
    ProjectionSpread,
    SourceMember,
)
from ecumene.workflows.population.tables_learned import LearnedJob

METHOD_TABLES = PopulationMap, LayerRole, BlendPart, LearnedJob


def plan(population: Population, loader: Loader) -> None:
    if population.source not in loader.census:
        return  # its problem is already noted
    named = {x.name for x in population.references() if x.to == "layer"}
    for layer, why in left_out(loader.study).items():
        if population.are_usual:
            say(f"The default methods do not learn from `{layer}`, as {why}.")
        elif layer in named:
            say(f"A method uses `{layer}`, which may flatter its results, as {why}.")
    counted = loader.census_years(population.source)
    years = sorted(set(population.years or counted))
    if uncounted := set(years) - set(counted):
        raise InputError(f"`years`: the census of {population.source} lacks {listing(uncounted)}")
    census_years = {year: year for year in years} | projected_years(population, loader)
    maps, roles = [], []
    blends: list[BlendPart] = []
    for name, method in population.methods.items():
        loader.layers.extend(Layer(name, x, EXTENSIVE, 0, "method", as_of=x) for x in years)
        with loader.problems.at(f"population.methods.{name}"):
            if method.weight and loader.layers.at(method.weight).kind.has_classes:
                raise InputError(
                    f"`{method.weight}` holds classes, which are no weights. Use it as a `mask`, "
                    "or load it with `kind: cover` and the inhabited `classes`."
                )
            is_masked = bool(method.mask or method.exclude)
            form = bool(method.weight), method.is_learned, bool(method.blend), is_masked
            for year, census_year in sorted(census_years.items()):
                used = {
                    role: loader.layers.at(layer, year)
                    for role in ("weight", "mask", "exclude")
                    if (layer := getattr(method, role))
                }
                is_prepared = is_masked or any(
                    x.has_gaps or not x.kind.is_count for x in used.values()
                )
                maps.append(
                    PopulationMap(name, year, population.source, *form, is_prepared, census_year)
                )
                roles += [_role(name, year, *pair) for pair in used.items()]
                if year == census_year:
                    as_of = latest([year, *(layer.as_of for layer in used.values())])
                    loader.layers.update(loader.layers.at(name, year, method=True), as_of=as_of)
            if method.blend:
                shares = _shares(population, name).items()
                blends += [BlendPart(name, *share) for share in shares]
    loader.add_plan(PopulationMap, maps)
    loader.add_plan(LayerRole, roles)
    loader.add_plan(BlendPart, blends)
    for level, census in loader.census.items():
        census = with_groups_of(loader.study, census)
        loader.add_plan(GroupCount, _group_counts(level, census, is_projected=False))
    projected = None
    if population.project:
        with loader.problems.at("population.project"):
            projected = _add_projection(population, loader)
    loader.add_plan(SourceMember, (SourceMember(*x) for x in loader.members))
    plan_modelled(population, loader, census_years, projected)
    plan_learned(population, loader, years)
    for blend, year in itertools.product(blends, years):
        whole, part = (loader.layers.at(x, year, method=True) for x in (blend.method, blend.part))
        loader.layers.update(whole, as_of=latest([whole.as_of, part.as_of]))
    plan_validation(population, loader, years)
    loader.add_plan(CatchmentLevel, map(CatchmentLevel, loader.study.catchments))
    _note_methods(population, loader)
    plan_buildings(population, loader, sorted(census_years))


def _note_methods(population: Population, loader: Loader) -> None:
    """Say what each method's maps rest on, for what takes one as a layer. A blend comes last."""
    projected = digest(loader.planned[ProjectedCount])
    planned = [x for table in METHOD_TABLES for x in loader.planned[table]]
    for name, method in sorted(population.methods.items(), key=lambda x: bool(x[1].blend)):
        rows, model = [x for x in planned if x.method == name], f"population.{name}"
        loader.scopes.note(f"method:{name}", method, rows, projected, loader.models.get(model))
    learned = [f"method:{name}" for name, method in population.methods.items() if method.is_learned]
    modelled = digest(loader.planned[ModelledZone], loader.planned[DesignWeight])
    loader.scopes.note("learned_methods", learned, modelled)


def _role(method: str, year: int, role: str, layer: Layer) -> LayerRole:
    has_gaps = layer.has_gaps and role != "exclude"
    return LayerRole(method, year, role, layer.id, has_gaps, layer.unknown_id)


def _add_projection(population: Population, loader: Loader) -> pd.DataFrame:
    level, people = population.source, project(population, loader)
    rows = people[["zone_id", "year", "population"]].itertuples(index=False)
    loader.add_plan(ProjectedCount, (ProjectedCount(level, *row) for row in rows))
    loader.add_plan(GroupCount, _group_counts(level, people, is_projected=True))
    loader.add_plan(ProjectionSpread, spreads(population, loader))
    return people


def _group_counts(level: str, census: pd.DataFrame, is_projected: bool) -> Iterator[GroupCount]:
    for column in census.filter(like=GROUP):
        for zone, year, people in census[["zone_id", "year", column]].itertuples(index=False):
            yield GroupCount(level, zone, year, column.removeprefix(GROUP), people, is_projected)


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
