"""The end of a run: each model's errors on the test cells, and which network made the map."""

from collections.abc import Iterator

from rich.console import RenderableType

from ecumene.outputs.results import Results
from ecumene.outputs.terminal import tables

ACCURACY = """
select model, r2 as "R²", rmse_pct as "RMSE, %", bias_pct as "bias, %", cells
from imagery_accuracy order by rmse_pct, model
"""


def summary(results: Results) -> Iterator[RenderableType]:
    yield from tables("Built-up fraction on the test cells", results.query(ACCURACY), {"R²": 3})
    chosen = results.query("select * from imagery_networks where is_chosen").iloc[0]
    why = "the best on the validation cells" if chosen.steps else "a stored model"
    yield f"built_fraction comes from {chosen.model}, {why}"
