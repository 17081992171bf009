"""The report's part on `auto` methods: their members, and how each covariate acts."""

from ecumene.outputs.report.figures import COLOURS, GREY, panels, plain_number
from ecumene.outputs.report.section import Section
from ecumene.outputs.results import Results

MOST_COVARIATES = 12
MEMBERS = """
select member as "Member", 100 * share as "Share, %%", rehearsal_mae_pct as "Rehearsal MAE, %%"
from population_members where (method, year) = (%s, %s) order by share desc, member
"""
EFFECTS = """
select *, max(factor) over layer / min(factor) over layer as reach
from population_effects where (method, year) = (%s, %s)
window layer as (partition by covariate) order by reach desc, covariate, value
"""


def write(results: Results, section: Section, method: str, year: int) -> None:
    query = "select * from population_models where (method, year) = (%s, %s)"
    model = results.query(query, method, year).iloc[0]
    section.heading(f"What “{method}” learned, {year}")
    start = "It starts from area, as no layer serves well as a weight."
    if model.base:
        even = model.softness / (1 + model.softness)
        start = f"It starts from “{model.base}”, with {even:.1%} of the weight spread evenly."
    section.text(model.note or f"{start} Its members were fitted to {model.zones:,} source zones.")
    members = results.query(MEMBERS, method, year).dropna(axis="columns", how="all")
    section.table(members, "The members, their shares in the map, and their errors in a rehearsal")

    effects = results.query(EFFECTS, method, year)
    if effects.empty:
        return
    names = effects.covariate.unique()[:MOST_COVARIATES]
    figure, axes = panels(len(names), height=2.4)
    for panel, name in zip(axes, names, strict=True):
        rows = effects[effects.covariate == name]
        panel.axhline(1, color=GREY, linewidth=0.8)
        if rows.is_class.all():
            panel.plot([f"{x:g}" for x in rows.value], rows.factor, "o", color=COLOURS[0])
            panel.tick_params(axis="x", labelrotation=90, labelsize=7)
        else:
            panel.plot(rows.value, rows.factor, "o-", ms=3, color=COLOURS[0])
        panel.set_yscale("log", base=2)
        panel.yaxis.set_major_formatter(plain_number)
        panel.set(title=name, ylim=(effects.factor.min() / 1.5, effects.factor.max() * 1.5))
    section.figure(
        figure,
        "How each covariate acts, the strongest first: the factor on a cell's weight if it and "
        "its surroundings held that value. Counts are per hectare. For the starting weight, it "
        "comes on top of that weight. Covariates that resemble each other share their effect.",
    )
