"""The steps that fit forests: the one that makes the map, and those that test the method."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np
import safetensors.numpy

from ecumene.database.rows import stream_rows
from ecumene.database.session import Session
from ecumene.derived.metres import square_side
from ecumene.executor import run_tasks
from ecumene.forest.stored import stored_forest
from ecumene.forest.trees import Forest
from ecumene.grid import Array
from ecumene.industrial.classifier import Fit, searched, votes
from ecumene.industrial.designs import Sample, Split, held_out_votes, splits
from ecumene.industrial.features import Recipe
from ecumene.industrial.samples import Stratum
from ecumene.industrial.settings import Industrial
from ecumene.progress import say, tracked

Row = tuple[Any, ...]

STEP = "industrial"
TEST_STEP = "industrial.tests"


def planned_recipe(session: Session) -> Recipe:
    [plan] = session.records("industrial.plan")
    return Recipe(plan["window"], plan["scales"])


def tuning(session: Session, settings: Industrial, cells: str) -> list[Row]:
    """Store the full model, fitted or from a file. Returns the rows of `industrial_tuning`."""
    if settings.model:
        data = b"".join(map(base64.b64decode, session.records("industrial.model")))
        inputs = [np.frombuffer(data, np.uint8)]
        payload = session.fitted(STEP, {"model": settings.model}, inputs, lambda: data)
    else:
        payload = _full_model(session, settings, _read_sample(session, cells)[1])
    errors = Fit.of(Forest.from_bytes(payload)).errors
    return [(*candidate, error, at == 0) for at, (candidate, error) in enumerate(errors)]


def _full_model(session: Session, settings: Industrial, sample: Sample) -> bytes:
    rows, strata = sample.rows[~sample.is_test], sample.strata[~sample.is_test]
    seed = session.study.seed
    [plan] = session.records("industrial.plan")
    inputs = planned_recipe(session)._asdict()
    inputs |= {"cell_metres": square_side(session.grid), "as_of": plan["as_of"]}
    used = {"seed": seed, "search": settings.search.model_dump()}

    def fit() -> bytes:
        say(f"Fitting the industrial classifier on {len(rows):,} cells")
        bagged, errors = searched(rows, strata, settings.search, seed)
        importances = bagged.importances(np.random.default_rng(seed)).tolist()
        about = Fit(**inputs, errors=errors, importances=importances)
        return bagged.forest.to_bytes({"industrial": about.model_dump(), **used})

    return session.fitted(STEP, inputs | used, [rows, strata], fit)


def importances(session: Session) -> list[Row]:
    fit = Fit.of(stored_forest(session, STEP))
    return list(zip(fit.recipe.names, fit.importances, strict=True))


def tested_cells(session: Session, settings: Industrial, cells: str) -> Iterator[Row]:
    """The rows of `industrial_tested_cells`."""
    areas, sample = _read_sample(session, cells)
    own = np.where(sample.is_test, votes(stored_forest(session, STEP), sample.rows), np.nan)
    by_design = {"transfer" if settings.model else "full": own}
    if not settings.model:
        designs = set(settings.designs) - {"full"}
        if len(areas) == 1:  # nothing can be left out, and the area's own model is the full one
            by_design |= dict.fromkeys(designs & {"internal"}, own)
            designs &= {"blocks"}
        by_design |= _held_out(session, settings, sample, sorted(designs))
    for design, shares in by_design.items():
        for at in np.flatnonzero(~np.isnan(shares)):
            truth = sample.strata[at] == Stratum.INDUSTRIAL
            yield design, areas[sample.areas[at]], truth, shares[at] > settings.threshold


def _held_out(
    session: Session, settings: Industrial, sample: Sample, designs: list[str]
) -> dict[str, Array]:
    """Each design's votes, NaN for a cell that it does not test. They are kept, not the forests."""
    seed = session.study.seed
    planned: dict[str, list[Split]] = {}
    for design in designs:
        planned[design] = list(splits(design, sample, settings.folds, seed))
        tested = sum(len(split.test) for split in planned[design])
        # Whole areas may drop out, as each is balanced. Folds are balanced only together.
        if design == "blocks" and tested < sample.is_test.sum():
            say("There is no `blocks` test, as one block holds all of a class. Lower `block`.")
            del planned[design]

    def fit() -> bytes:
        found = {design: np.full(len(sample.rows), np.nan, np.float32) for design in planned}
        for design, tasks in planned.items():
            results = run_tasks(held_out_votes, tasks, sample, settings.search, seed)
            shown = tracked(results, f"Forests of the {design} test", len(tasks))
            for split, shares in zip(tasks, shown, strict=True):
                found[design][split.test] = shares
        return safetensors.numpy.save(found)

    used = settings.model_dump(include={"search", "folds"}) | {"seed": seed, "designs": designs}
    return safetensors.numpy.load(session.fitted(TEST_STEP, used, list(sample), fit))


def _read_sample(session: Session, cells: str) -> tuple[list[str | None], Sample]:
    """The names of the areas, and the sample in the order of its cells."""
    query = f"select area, class, is_test, block, features from {cells} order by cell"
    found = stream_rows(session.connection, query, batch=10_000)
    areas, classes, is_test, blocks, features = zip(*found, strict=True)
    numbers = {area: number for number, area in enumerate(dict.fromkeys(areas))}
    return list(numbers), Sample(
        np.array([numbers[area] for area in areas]),
        np.array([Stratum[name.upper()].value for name in classes]),
        np.array(is_test),
        np.array(blocks),
        np.frombuffer(bytearray().join(features), np.float32).reshape(len(areas), -1),
    )
