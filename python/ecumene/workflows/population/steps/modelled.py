"""The steps for source zones whose totals are not counts: testing them, and drawing them."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ecumene.common.problems import InputError
from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo.grid import Array
from ecumene.workflows.population.methods.draws import DRAWS
from ecumene.workflows.population.methods.local import read_land
from ecumene.workflows.population.methods.ratios import left_out, regions
from ecumene.workflows.population.methods.residuals import POINTS
from ecumene.workflows.population.methods.total_draws import (
    Evidence,
    modelled_factors,
    projected_factors,
)
from ecumene.workflows.population.methods.uncounted import LandFit
from ecumene.workflows.population.steps.pieces import covers_in, tiles_with_pieces
from ecumene.workflows.population.steps.ranking import source_places
from ecumene.workflows.population.tables import (
    DesignWeight,
    ModelledZone,
    PopulationMap,
    ProjectionSpread,
)
from ecumene.workflows.population.tables_learned import LearnedJob

OF_MAP = 'where (method, year) = (%s, %s) order by zone_id collate "C"'


def design_weights(session: Session, year: int) -> dict[str, float]:
    """Each zone's. One that was not sampled stands only for itself."""
    given = {x.zone_id: x.weight for x in session.plan(DesignWeight) if x.year == year}
    return defaultdict(lambda: 1.0, given)


def cross_validation(session: Session, weights: str, fits: str) -> Rows:
    """Each counted zone's people as a method models them without it, and without its region."""
    years = {x.year for x in session.plan(ModelledZone)}
    for job in session.plan(PopulationMap):
        if job.year not in years or job.year != job.census_year or job.is_blend:
            continue
        key, census = (job.method, job.year), session.counts(job.level, job.year)
        design, land = design_weights(session, job.year), _land(session, fits, *key)
        ids = land[1] if land else sorted(census)
        people, say = (np.array([x[zone] for zone in ids]) for x in (census, design))
        if land:
            unseen, afar, unlike = land[0].unseen, land[0].afar, land[0].unlike
            quarters = regions(land[0].counted_points.mean(axis=1))
        else:
            own, unlike = _unseen_weights(session, weights, fits, job, ids), None
            quarters = regions(source_places(session, ids))
            unseen, afar = left_out(people, own, say), left_out(people, own, say, quarters)
        for row in zip(ids, say, people, unseen, afar, np.argmax(quarters, axis=0), strict=True):
            yield *key, *row, unlike


def _land(
    session: Session, fits: str, method: str, year: int
) -> tuple[LandFit, list[str], list[str]] | None:
    query = f"select land from {fits} where (method, year) = (%s, %s) and land is not null"
    row = session.connection.execute(query, (method, year), binary=True).fetchone()
    return read_land(row[0]) if row else None


def _unseen_weights(
    session: Session, weights: str, fits: str, job: PopulationMap, ids: list[str]
) -> Array:
    """The weights of counted zones. A forest's are those of the trees that did not see each."""
    key = job.method, job.year
    found = dict(session.rows(f"select zone_id, weight from {weights} {OF_MAP}", *key))
    own = pd.Series([found.get(zone, 0.0) for zone in ids], ids)
    if not own.any():
        raise InputError(
            f"population.methods.{job.method}: the zones that are counted in {job.year} hold none "
            "of its weight, so they give no ratio for the other land. Use another weight."
        )
    query = f"select findings -> 'unseen' from {fits} where (method, year) = (%s, %s)"
    for (unseen,) in session.rows(f"{query} and applied_from is null", *key):
        trees = pd.Series(unseen)
        own[trees.index] = trees * own[trees.index].sum() / trees.sum()
    return own.to_numpy()


def total_draws(session: Session, totals: str, tests: str, fits: str) -> Rows:
    """The factors on each modelled or projected total of a learned method, in each draw."""
    errors = {x.year: x for x in session.plan(ProjectionSpread)}
    modelled: dict[tuple[str, int], dict[str, Array]] = defaultdict(dict)
    for job in sorted(session.plan(LearnedJob), key=lambda job: job.is_projected):
        key = job.method, job.year
        query = f"select zone_id, census from (select * from {totals} where basis <> 'census') x"
        if not (zones := dict(session.rows(f"{query} {OF_MAP}", *key))):
            continue
        factors = np.ones((len(zones), DRAWS))
        if job.is_projected:
            _, shared, own = errors[job.year]
            factors = projected_factors(len(zones), shared, own, session.study.seed)
        else:
            modelled[key] = _modelled_factors(session, zones, tests, fits, job)
        earlier = modelled[job.method, job.census_year]
        for (zone, people), row in zip(zones.items(), factors, strict=True):
            yield *key, zone, people, row * earlier.get(zone, 1)


def _modelled_factors(
    session: Session, totals: dict[str, float], tests: str, fits: str, job: LearnedJob
) -> dict[str, Array]:
    tested = session.frame(f"select * from {tests} {OF_MAP}", job.method, job.year)
    tested, replicates = tested.set_index("zone_id"), None
    if land := _land(session, fits, job.method, job.year):
        fit, counted, ids = land
        tested, replicates = tested.loc[counted].assign(unseen=fit.unkriged), fit.replicates
        known, points = fit.counted_points, fit.modelled_points
    else:
        ids = [*totals]
        places = (source_places(session, x) for x in ([*tested.index], ids))
        known, points = (np.repeat(x[:, None], POINTS, axis=1) for x in places)
    if not ids:
        return {}
    census, unseen, say = tested[["census", "unseen", "say"]].to_numpy(float).T
    evidence = Evidence(census, unseen, say, known)
    people = np.array([totals[zone] for zone in ids])
    factors = modelled_factors(evidence, people, points, replicates, session.study.seed)
    return dict(zip(ids, factors, strict=True))


def zones_with_modelled(session: Session, maps: str, cover: str = "zone_cover") -> Rows:
    """The zones of other levels that hold half a modelled person, or are mostly modelled land."""
    if not (modelled := {(x.year, x.zone_id) for x in session.plan(ModelledZone)}):
        return
    years = {year for year, _ in modelled}
    jobs = [job for job in session.plan(PopulationMap) if job.year in years]
    readers = [
        TileReader(session.connection, maps, session.grid, 0, method=x.method, year=x.year)
        for x in jobs
    ]
    people: dict[tuple[str, int, str, str], float] = defaultdict(float)
    majority = people.copy()
    for tile in sorted(tiles_with_pieces(session, jobs[0].level, cover)):
        zones, shares = covers_in(session, jobs[0].level, tile, cover)
        ids, source = session.zone_cells(jobs[0].level, tile)
        for job, reader in zip(jobs, readers, strict=True):
            signs = np.array([*(1 if (job.year, x) in modelled else -1 for x in ids), 0])[source]
            held = shares @ (np.fmax(reader.tile(tile), 0) * (signs > 0)).ravel()
            for zone, count, cells in zip(zones, held, shares @ signs.ravel(), strict=True):
                people[job.method, job.year, *zone] += count
                majority[job.method, job.year, *zone] += cells
    yield from (key for key in people if people[key] >= 0.5 or majority[key] > 0)
