"""The bodies of the Python models. A study without learned methods imports nothing more."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ecumene.database.session import Session

if TYPE_CHECKING:
    from ecumene.population.learned.reading import Inputs

Rows = Iterator[tuple[Any, ...]]


def sums(session: Session, tiles: str, priors: str) -> Rows:
    for inputs in _jobs(session, tiles):
        from ecumene.population.learned.training import sum_rows

        yield from sum_rows(inputs, priors)


def fits(session: Session, tiles: str, sums: str, means: str) -> Rows:
    for inputs in _jobs(session, tiles):
        from ecumene.population.learned.training import fit_rows

        yield from fit_rows(inputs, sums, means)


def weights(session: Session, tiles: str, priors: str) -> Rows:
    for inputs in _jobs(session, tiles):
        from ecumene.population.learned.scoring import weight_rows

        yield from weight_rows(inputs, priors)


def spread(session: Session, tiles: str, maps: str) -> Rows:
    for inputs in _jobs(session, tiles):
        from ecumene.population.learned.scoring import spread_rows

        yield from spread_rows(inputs, maps)


def _jobs(session: Session, tiles: str) -> Iterator[Inputs]:
    for record in session.records("population.learned"):
        from ecumene.population.learned.reading import Inputs
        from ecumene.population.learned.recipe import Job

        yield Inputs(session, tiles, Job(**record))
