"""Running a real study, and the rows of the table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.kit import STUDIES
from ecumene import pipeline
from ecumene.outputs.results import Results


class Score(NamedTuple):
    """One model's score in one place, beside those of its baselines."""

    place: str
    measure: str
    model: str
    value: float
    baselines: dict[str, float]
    at_least: float | None = None
    at_most: float | None = None

    @property
    def verdict(self) -> str:
        low, high = self.at_least, self.at_most
        targets = [f"{sign} {x:.3g}" for sign, x in (("≥", low), ("≤", high)) if x is not None]
        met = (low is None or self.value >= low) and (high is None or self.value <= high)
        return f"{', '.join(targets)}: {'met' if met else 'MISSED'}" if targets else ""


@contextmanager
def ran(study: str | Path) -> Iterator[Results]:
    """The results of a study, given as a path within ../shared/studies or as an absolute one."""
    pipeline.run(STUDIES / study, replace=True)
    with Results(STUDIES / study) as results:
        yield results


def pairs(results: Results, query: str, *parameters: Any) -> dict[str, float]:
    """A query's second column by its first."""
    return dict(results.query(query, *parameters).dropna().itertuples(index=False))
