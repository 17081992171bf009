"""What the summary and the report say of the default method, and of how the methods rank."""

import pandas as pd

from ecumene.common.problems import listing
from ecumene.outputs.results import Results

TIE_MARGIN = 2  # standard errors, as in the model `population_accuracy`
REHEARSAL_TITLE = "Ranking by rehearsal among the source zones (not a validation)"
REHEARSED = """
select rank, method, mae_pct, ties_with_best from population_rehearsal
where year = (select max(year) from population_rehearsal) order by rank, method
"""
VALIDATED = """
select rank, method, mae_pct, ties_with_best, level from population_accuracy
where level = %s and year = (select max(year) from population_accuracy where level = %s)
order by rank, method
"""
REASONS = {
    "study": "the study names it",
    "validation": "it has the least error",
    "auto": "it is an `auto` method",
    "position": "it is the last listed",
}


def rehearsal_table(results: Results) -> pd.DataFrame:
    """Empty if the study has `validate_on`, or too few zones to rehearse."""
    ranked = results.query(REHEARSED)
    tied = ranked.ties_with_best & (ranked.ties_with_best.sum() > 1)
    ranked["note"] = ["tied for first" if x else "" for x in tied]
    return ranked.drop(columns="ties_with_best").rename(columns={"mae_pct": "%MAE"})


def verdict(results: Results) -> str:
    """Which method is the default and why, and which is the best, unless several tie."""
    assert results.study.population is not None
    default = results.query("select * from population_methods where is_default").iloc[0]
    why = REASONS.get(default.chosen_by)
    said = [f"The default method is “{default.method}”" + (f", as {why}." if why else ".")]
    levels = results.study.population.validate_on
    scored = (results.query(VALIDATED, level, level) for level in levels)
    if (ranked := next((x for x in scored if len(x)), None)) is not None:
        test = f"On {ranked.level[0]}"
    else:
        ranked, test = results.query(REHEARSED), "In a rehearsal among the source zones"
        said.append("No finer zones test the maps.")
    tied = [f"“{x}”" for x in ranked.method[ranked.ties_with_best.eq(True)]]
    if len(tied) > 1:
        said.append(f"{test}, {listing(tied)} tie: their errors differ by no more than chance.")
    elif len(ranked) > 1 and tied:
        said.append(f"{test}, {tied[0]} is the best.")
    return " ".join([*said, *notes(results)])


def notes(results: Results) -> list[str]:
    """What each `auto` method with too few zones did instead."""
    query = """
        select distinct on (method) method, year, note from population_models
        where note is not null order by method, year desc
    """
    found = results.query(query).itertuples(index=False)
    return [f"“{method}” fell back in {year}. {note}" for method, year, note in found]
