"""Modelled land, in surveys and partial censuses that are cut from full ones.

`population` calls this with each place's run. A draw goes through the code that a run fits and
draws with, on a sample of the place's cells, which spares a run for each. The model sees only the
counts that the draw keeps. `ECUMENE_DRAWS` sets their number.
"""

import os
from collections.abc import Iterator
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from accuracy.kit import Score
from ecumene.db.connect import connect, database_url
from ecumene.db.schemas import Schemas
from ecumene.db.session import Session
from ecumene.geo.grid import Array
from ecumene.ingest.cutting import square_sides
from ecumene.workflows.population.methods.auto import ZoneSample
from ecumene.workflows.population.methods.cells import LandTile, sampled_cells
from ecumene.workflows.population.methods.draws import TAILS
from ecumene.workflows.population.methods.model_card import Feature
from ecumene.workflows.population.methods.total_draws import Evidence, modelled_factors
from ecumene.workflows.population.methods.uncounted import fit_land
from ecumene.workflows.population.steps.auto import SAMPLED_CELLS
from ecumene.workflows.population.steps.inputs import Inputs, LearnedRelations

DRAWS, CLUSTERS = int(os.environ.get("ECUMENE_DRAWS", "12")), 100
AT_RANDOM, BY_SIZE, BLOCK = "100 clusters at random", "100 clusters by size", "a quarter missing"
RELATIONS = "int_tiles_after_industrial", "int_learned_ground", "int_learned_softness"


class Place(NamedTuple):
    cells: ZoneSample  # of the fine zones, with their people
    sources: Array  # each cell's source zone
    features: list[Feature]
    cell_area: float


class Survey(NamedTuple):
    counted: Array  # each cell's counted zone, or -1
    people: Array  # [counted zone]
    say: Array  # their design weights


def read_place(study: str) -> Place:
    """Cells of each overlap of a fine zone and a source zone, as the method `auto` reads them."""
    with connect(database_url(), *Schemas.of(study)[1:]) as connection, connection.transaction():
        session, parts = Session(connection), []
        jobs = Inputs.of_each_job(session, LearnedRelations(*RELATIONS))
        inputs, size = next(x for x in jobs if x.job.method == "auto"), session.grid.tile_size
        assert session.study.population is not None
        levels = session.study.population.validate_on[0], inputs.level
        fine, coarse = (pd.Series(session.counts(x, inputs.job.year)).sort_index() for x in levels)
        each, features = int(np.clip(3 * SAMPLED_CELLS // len(fine), 24, 300)), inputs.features
        for tile, ground in inputs.ground():
            found = (session.zone_cells(level, tile) for level in levels)
            zone, source = (
                np.append(census.index.get_indexer(ids), -1)[cells]
                for census, (ids, cells) in zip((fine, coarse), found, strict=True)
            )
            piece = np.where((zone >= 0) & (source >= 0), zone * len(coarse) + source, -1)
            weight = ground.relative(inputs.mean_weight)
            task = LandTile(inputs.around(tile, features), ground.land, weight, piece)
            at, areas, rows = sampled_cells(task, features, [], each)
            places = np.column_stack(np.divmod(at, size)[::-1]) + np.multiply(tile, size)
            for own in inputs.candidates(features):
                weight.put(at, np.nan_to_num(rows[:, own.column]))
            parts.append((source.take(at), zone.take(at), areas, places, weight.take(at), rows))
    sources, zones, *columns = map(np.concatenate, zip(*parts, strict=True))
    seen, zones = np.unique(zones, return_inverse=True)
    cells = ZoneSample(fine.to_numpy()[seen], zones, *columns)
    return Place(cells, np.unique(sources, return_inverse=True)[1], features, ground.area.max())


def trials(name: str, place: Place) -> Iterator[dict[str, object]]:
    with threadpool_limits(1, "blas"):
        for design in AT_RANDOM, BY_SIZE, BLOCK:
            for seed in range(DRAWS):
                survey = _survey(place, design, random := np.random.default_rng(seed))
                yield {"place": name, "design": design, **_tried(place, survey, random, seed)}


def _true_people(cells: ZoneSample) -> Array:
    """A fine zone that crosses a source zone's border is shared by area."""
    return cells.areas * (cells.people / np.bincount(cells.zones, cells.areas))[cells.zones]


def _survey(place: Place, design: str, random: np.random.Generator) -> Survey:
    cells, sources = place.cells, place.sources
    if design == BLOCK:
        zones, people = sources, np.bincount(sources, _true_people(cells))
        x, y = (np.bincount(zones, along) / np.bincount(zones) for along in cells.places.T)
        middle, chances = random.integers(len(people)), np.ones(len(people))
        kept = np.argsort(np.hypot(x - x[middle], y - y[middle]))[len(people) // 4 :]
    else:
        zones, people = cells.zones, cells.people
        # A frame gives even a zone that it takes for empty some chance.
        sizes = people + 0.1 * people.mean() if design == BY_SIZE else np.ones(len(people))
        chances, order = np.fmin(CLUSTERS * sizes / sizes.sum(), 1), random.permutation(len(sizes))
        steps = (random.random() + np.arange(CLUSTERS)) * chances.sum() / CLUSTERS
        kept = np.unique(order[np.searchsorted(np.cumsum(chances[order]), steps)])
    return Survey(pd.Index(kept).get_indexer(zones), people[kept], 1 / chances[kept])


def _tried(
    place: Place, survey: Survey, random: np.random.Generator, seed: int
) -> dict[str, float]:
    cells, sources, count = place.cells, place.sources, len(survey.people)
    is_open = survey.counted < 0
    known = np.bincount(survey.counted[~is_open], cells.areas[~is_open]) / place.cell_area
    sides = square_sides(np.bincount(sources, cells.areas * is_open) / place.cell_area, known)
    squares = cells.places // np.where(sides, sides, np.inf)[sources, None] @ [1, 1000]
    pieces = np.where(is_open, count + sources * 1e6 + squares, survey.counted)
    zones = np.unique(pieces, return_inverse=True)[1]

    # The fit gets as many cells as a run would give it. The totals are of all the sample's.
    chances = np.fmin(SAMPLED_CELLS / (zones.max() + 1) / np.bincount(zones), 1)[zones]
    at = np.flatnonzero(random.random(len(zones)) < chances)
    at = at[np.argsort(zones[at], kind="stable")]
    blanks = np.full(zones.max() + 1 - count, np.nan)
    columns = cells.areas / chances, *cells[3:]
    sample = ZoneSample(np.append(survey.people, blanks), zones[at], *(x[at] for x in columns))
    fit = fit_land(sample, np.append(survey.say, blanks), place.features, seed)
    density = fit.model.density(cells.rows, cells.weight) * np.exp(fit.field.at(cells.places))
    totals, weights = (np.bincount(zones, x * cells.areas) for x in (density, cells.weight))
    by_ratio = weights * (survey.say @ survey.people) / (survey.say @ weights[:count])
    evidence = Evidence(survey.people, fit.unkriged, survey.say, fit.counted_points)
    factors = modelled_factors(evidence, totals[count:], fit.modelled_points, fit.replicates, seed)

    owner = np.zeros(len(totals), int)
    owner[zones] = sources
    summed = np.unique(owner[count:])[:, None] == owner[count:]
    truth = summed @ np.bincount(zones, _true_people(cells))[count:]
    draws = summed @ (totals[count:, None] * factors)
    low, high = np.quantile(draws, TAILS, axis=1)
    least, most = np.quantile(draws.sum(axis=0), TAILS)
    return {
        "auto": 100 * np.abs(summed @ totals[count:] - truth).sum() / truth.sum(),
        "ratio": 100 * np.abs(summed @ by_ratio[count:] - truth).sum() / truth.sum(),
        "zones": 100 * np.mean((np.floor(low) <= truth) & (truth <= np.ceil(high))),
        "total": 100 * (least <= truth.sum() <= most),
    }


def survey_scores(found: list[dict[str, object]]) -> Iterator[Score]:
    means = pd.DataFrame(found).groupby(["design", "place"], sort=False).mean()
    for design, rows in means.groupby("design", sort=False):
        has_target, everywhere = design != BLOCK, f"All eight, {DRAWS} draws each"
        for (_, place), row in rows.iterrows():
            most = 1.1 * row.ratio if has_target else None
            others = {"one ratio": row.ratio}
            yield Score(place, f"%MAE, {design}", "auto", row.auto, others, at_most=most)
        over = f"%MAE over one ratio's, geometric mean, {design}"
        mean = geometric_mean(rows.auto / rows.ratio)
        yield Score(everywhere, over, "auto", mean, {}, at_most=0.65 if has_target else None)
        for what in "zones", "total":
            ends = {"least place": rows[what].min(), "most": rows[what].max()}
            measure = f"90% intervals hold the {what}, %, {design}"
            yield Score(everywhere, measure, "auto", rows[what].mean(), ends, 85, 95)
