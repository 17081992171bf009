"""The end of a run: how much is built, and whether the forecast beat its baselines."""

from collections.abc import Iterator

from rich.console import RenderableType

from ecumene.outputs.results import Results
from ecumene.outputs.terminal import tables

DEMAND = """
select
    scenario as "Scenario",
    sum(population) filter (where year = %s) as "People",
    sum(converted)::bigint as "New cells",
    sum(shortfall)::bigint as "Shortfall"
from growth_demand group by scenario order by scenario <> 'baseline', scenario
"""
ACCURACY = """
select
    model as "Model", figure_of_merit as "Figure of merit", hits as "Hits", misses as "Misses",
    false_alarms as "False alarms", quantity_error as "Quantity error",
    allocation_error as "Allocation error", recall as "Recall", precision as "Precision", f1 as "F1"
from growth_scores where (reference, year) = (%s, %s) and zone_id is null
order by figure_of_merit desc nulls last, model
"""
UNCHANGING = """
select count(distinct zone_id) = count(distinct (zone_id, population))
from (
    select zone_id, population from growth_history
    union all
    select zone_id, population from growth_demand where scenario = 'baseline'
) as years
"""
DECIMALS = {"Figure of merit": 3, "Recall": 3, "Precision": 3, "F1": 3, "People": 0}
LATEST = "select reference, max(year) from growth_scores group by reference order by reference desc"


def summary(results: Results) -> Iterator[RenderableType]:
    assert results.study.growth is not None
    until = results.study.growth.until
    yield from tables(f"Growth by {until}", results.query(DEMAND, until), DECIMALS)
    for reference, year in results.query(LATEST).itertuples(index=False):
        against = "observed built land" if reference == "observed" else reference
        scores = results.query(ACCURACY, reference, year)
        yield from tables(f"Growth against {against}, {year}", scores, DECIMALS)
    yield from cautions(results)


def cautions(results: Results) -> Iterator[str]:
    """What a reader of this forecast should know."""

    def value(query: str) -> object:
        return results.connection.execute(query).fetchall()[0][0]

    if not value("select count(*) from growth_accuracy"):
        yield "No built-up map after the training years tests the growth forecast."
    if lights := value("select max(hindsight) from growth_scores"):
        yield f"The growth forecast used `{lights}` from the years that it is scored on."
    if cells := value("select sum(reverted_cells) from growth_history"):
        yield f"Built cells reverted to open {cells:,} times in training. They count as built."
    if value(UNCHANGING):
        yield "No zone's people change in the baseline. For a trend, add a census year."
    elif year := value(
        "select min(year) from growth_demand where population_source = 'extrapolated'"
    ):
        yield f"Zone populations for growth are extrapolated from {year}."
    if not value("select count(*) from growth_importances"):
        yield "Too few cells converted to train a forest, so growth goes to the nearest open land."
