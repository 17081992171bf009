"""The rows that the plan hands to the models of learned methods."""

from typing import NamedTuple

from ecumene.db.plan_tables import plan_table


@plan_table("learned_jobs")
class LearnedJob(NamedTuple):
    """A learned method in a year, with its covariates as they were known then."""

    method: str
    year: int
    census_year: int  # whose fit it uses: an earlier year, if the map is projected
    as_of: int | None  # the latest year of its census and layers
    names: list[str]  # in the model
    layer_ids: list[str]
    measures: list[str]  # each a `Measure`

    @property
    def is_projected(self) -> bool:
        return self.year != self.census_year

    @property
    def step(self) -> str:
        return f"{self.method}@{self.year}"


@plan_table("method_claims")
class MethodClaims(NamedTuple):
    """A method's claims to be the default."""

    method: str
    is_named: bool  # by `default`
    is_auto: bool
