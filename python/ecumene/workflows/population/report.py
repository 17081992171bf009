"""The report's sections on population: the people, then the methods and their errors."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure

from ecumene.geo.grid import Window
from ecumene.outputs.report import maps
from ecumene.outputs.report.figures import COLOURS, GREY, log_scale, panels
from ecumene.outputs.report.section import Section
from ecumene.outputs.results import Results
from ecumene.outputs.titles import level_title
from ecumene.study.schema import Study
from ecumene.study.workflows.population import Population
from ecumene.workflows.population import (
    buildings,
    modelled_report,
    ranking,
    report_groups,
    report_learned,
    report_opening,
    report_zones,
)
from ecumene.workflows.population.answers import unscored, zone_count
from ecumene.workflows.population.summary import PROJECTED

MOST_PANELS = 6
BANDS = np.arange(-100, 101, 25)
# Orange for too few people and purple for too many, with a last colour for the open band.
ERROR_SCALE = ScalarMappable(
    BoundaryNorm(BANDS, 9, extend="max"),
    ListedColormap(colormaps["PuOr"]([0.1, 0.2, 0.32, 0.44, 0.56, 0.68, 0.8, 0.9, 1.0])),
)

# PostGIS is four times as slow over a band that declares nodata, which a map of people never holds.
HELD = """
select map as method, sum(coalesce(
    nullif((st_summarystats(st_setbandnodatavalue(rast, null), 1, false)).sum, 'NaN'),
    (st_summarystats(rast)).sum
)) as people
from maps join population_methods on map = method where year = %s group by map
"""
LEDGER = """
select
    method as "Method",
    sum(census) as "Counted",
    sum(census) filter (where basis = 'modelled') as "Of which modelled",
    sum(placed) as "Placed",
    count(*) as "Zones",
    count(*) filter (where fallback = 'unmasked') as "Zones without the mask",
    count(*) filter (where fallback = 'area') as "Zones by area",
    count(*) filter (where fallback = 'point') as "Zones in one cell",
    sum(census * unknown_pct) / nullif(sum(census), 0) as "On unknown land, %%"
from population_ledger join population_methods using (method)
where year = %s group by method, position order by position
"""


def write(results: Results, section: Section) -> None:
    settings = results.study.population
    assert settings is not None
    methods = results.query("select * from population_methods order by is_default desc, position")
    best, year = methods.method[0], int(methods.latest_year[0])
    frame, density = maps.main_density(results.reader(best, year))
    report_opening.write(results, section, best, year, density, frame)
    report_zones.write(results, section, year, frame)
    modelled_report.write(results, section)
    buildings.write(results, section)
    section.limit(
        "The maps share out a census: they cannot correct it, and errors in single cells are "
        "larger than those measured on zones."
    )
    if results.study.groups:
        report_groups.write(results, section.then("Groups"))
    _methods_section(results, section.then("Methods"), methods, frame)


def _methods_section(
    results: Results, section: Section, methods: pd.DataFrame, frame: Window
) -> None:
    settings = results.study.population
    assert settings is not None
    best, year = methods.method[0], int(methods.latest_year[0])
    scores = results.query("select * from population_accuracy order by year desc, rank, method")
    levels = [level for level in settings.validate_on if level in set(scores.level)]
    section.text(ranking.verdict(results))
    if levels:
        scores_by_level = [_latest(scores[scores.level == level]) for level in levels]
        ranked = list(dict.fromkeys([best, *scores_by_level[0].method]))
        _answer(section, scores_by_level[0], best, results.study)
    else:
        scores_by_level, ranked = [], list(methods.method)
        section.limit("The methods were not validated. Add finer census zones as `validate_on`.")

    ledger = results.query(LEDGER, year)
    _balance(results, section, ledger, year)
    if (guessed := ledger.set_index("Method")["On unknown land, %"].astype(float)).max() >= 0.05:
        section.limit(
            f"“{guessed.idxmax()}” places {guessed.max():.1f}% of the people where its weight or "
            "mask is unknown. That land takes the mean weight of its zone's known land, and "
            "`population_ledger.unknown_pct` gives each zone's share."
        )
    for sentence in unscored(results):
        section.limit(sentence)
    _methods(section, settings)
    if len(ranked) > 1:
        figure = _densities(results, ranked[:MOST_PANELS], year, settings.source, frame)
        section.figure(figure, "The leading methods, on one colour scale.")
    section.appendix.table(
        ledger.loc[:, (ledger != 0).any()],
        f"The ledger for {year}, with any zones that had no weight and fell back",
        {"Counted": 0, "Of which modelled": 0, "Placed": 0},
    )
    section.appendix.table(
        results.query(PROJECTED).rename(columns=str.capitalize),
        f"The ledger of projected years, for {best}",
        {"Projected": 0, "Placed": 0},
    )
    rehearsal = ranking.rehearsal_table(results).replace("", None)
    titles = {"rank": "Rank", "method": "Method", "%MAE": "MAE, %", "note": "Note"}
    section.table(rehearsal, ranking.REHEARSAL_TITLE, titles=titles)
    for level_scores in scores_by_level:
        _validation(results, section, level_scores, ranked[:MOST_PANELS], frame)
    report_learned.write(results, section, ranked, year)


def _balance(results: Results, section: Section, ledger: pd.DataFrame, year: int) -> None:
    """Say whether the maps, as they are published, hold everyone."""
    counted, held = ledger.Counted[0], results.query(HELD, year).set_index("method").people
    held = held.reindex(ledger.Method).astype(float).fillna(0)
    zones = zone_count(ledger.Zones[0])
    wrong = held[~np.isclose(held, counted, rtol=1e-5, atol=1e-6)]
    if wrong.empty:
        section.text(
            f"Everyone was placed: each method's map for {year} holds the {counted:,.0f} people "
            f"of {zones}."
        )
    for method, people in wrong.items():
        section.answer(
            f"The map of “{method}” for {year} holds {people:,.0f} people, not the {counted:,.0f} "
            f"of {zones}. It was changed after it was published, so run the study again."
        )


def _latest(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores.year == scores.year.max()]


def _answer(section: Section, scores: pd.DataFrame, best: str, study: Study) -> None:
    errors, first, settings = scores.set_index("method").mae_pct, scores.iloc[0], study.population
    assert settings is not None
    level = level_title(study, first.level)
    if errors.isna().all():
        section.limit(f"The zones of {level} count nobody, so they test no method.")
        return
    plain = [
        x for x, method in settings.methods.items() if not method.model_dump(exclude_defaults=True)
    ]
    against = (
        f", against {errors[plain[0]]:.1f}% for spreading people evenly"
        if plain and plain[0] != best
        else ""
    )
    section.answer(
        f"The map was tested on {first.zones:,} finer zones ({level}, {first.year}). On average "
        f"it is out by {errors[best]:.1f}% of a zone's mean count{against}."
    )
    if not settings.default and len(errors) > 1:
        section.limit(
            "The default method is chosen on the zones that score it, which flatters it a little."
        )


def _densities(
    results: Results, methods: list[str], year: int, source: str, frame: Window
) -> Figure:
    densities = {method: maps.density(results.reader(method, year), frame) for method in methods}
    figure, axes = maps.density_maps(densities)
    maps.outline_zones(axes, maps.zone_shapes(results, source, densities[methods[0]].grid))
    return figure


def _methods(section: Section, settings: Population) -> None:
    section.text(
        f"Each count of {settings.source} is shared among the cells whose centres its zone holds, "
        "in proportion to their weights."
    )
    rows = []
    for name, method in settings.methods.items():
        keys = method.model_dump(exclude_defaults=True).items()
        parts = [f"{k}: {', '.join(map(str, v)) if isinstance(v, list) else v}" for k, v in keys]
        rows.append((name, "; ".join(parts) or "cell area"))
    section.table(pd.DataFrame(rows, columns=["Method", "Weights"]), "What each method weighs by")


def _validation(
    results: Results, section: Section, scores: pd.DataFrame, methods: list[str], frame: Window
) -> None:
    level, year = scores.level.iloc[0], int(scores.year.iloc[0])
    section.heading(f"Errors on {level_title(results.study, level)}, {year}")
    names = {"rank": "Rank", "method": "Method", "mae_pct": "MAE, %", "mae": "MAE", "rmse": "RMSE"}
    names |= {"bias": "Bias", "r2": "R²"}
    section.table(scores, "Errors in people per zone", {"R²": 3}, names)
    if (scores.r2 < 0).any():
        section.text(
            "R² falls below 0 where the errors exceed the spread of the counts. That is usual for "
            "zones drawn to hold similar numbers of people, so go by the MAE."
        )
    _bands(results, section, list(scores.method), level, year)

    query = (
        "select * from zone_estimates "
        "where (level, year) = (%s, %s) and method = any(%s) and basis <> 'partial'"
    )
    zones = results.query(query, level, year, methods).set_index("zone_id")
    by_method = {method: zones[zones.method == method] for method in methods}
    errors = {method: rows.relative_error_pct for method, rows in list(by_method.items())[:3]}
    grid = results.grid.part(frame)
    shapes = maps.zone_shapes(results, level, grid)
    figure, _ = maps.zone_maps(grid, shapes, errors, "relative error, %", ERROR_SCALE)
    section.figure(figure, "Too few people in orange, too many in purple. Grey zones count nobody.")

    figure, axes = panels(len(methods))
    counts = np.maximum(zones[["census", "estimate"]].dropna().to_numpy(), 1)
    limits = counts.min() / 1.3, counts.max() * 1.3
    for panel, (method, rows) in zip(axes, by_method.items(), strict=True):
        panel.plot(limits, limits, color=GREY, linewidth=0.8)
        points = np.maximum(rows.census, 1), np.maximum(rows.estimate, 1)
        panel.scatter(*points, s=6, color=COLOURS[0], alpha=0.35, linewidths=0)
        log_scale(panel)
        panel.set(title=method, xlabel="counted", ylabel="estimated", xlim=limits, ylim=limits)
    section.figure(figure, "Each zone's people. Counts below 1 are drawn at 1.")
    _zone_table(results, section, methods[0], level, year)


def _bands(results: Results, section: Section, methods: list[str], level: str, year: int) -> None:
    query = "select * from population_error_bands where (level, year) = (%s, %s)"
    bands = results.query(query, level, year)
    if bands.empty:
        return
    shares = bands.pivot(index="method", columns="from_pct", values="people_pct").loc[methods]
    figure, [panel] = panels(1, height=1.3 + 0.32 * len(methods))
    figure.set_figwidth(10)
    starts = shares.cumsum(axis=1) - shares
    for low in BANDS:
        label = f"{low} to {low + 25}" if low < 100 else "100 and over"
        colour = ERROR_SCALE.to_rgba(np.array(low + 1))
        bars = panel.barh(methods, shares[low], left=starts[low], color=colour, label=label)
        texts = [f"{share:.0f}" if share >= 4 else "" for share in shares[low]]
        panel.bar_label(
            bars, texts, label_type="center", color="white" if abs(low + 12) > 60 else "black"
        )
    panel.set(xlim=(0, 100), ylim=(len(methods) - 0.5, -0.5), xlabel="share of people, %")
    figure.legend(
        loc="outside upper center",
        ncols=9,
        title="relative error, %",
        columnspacing=1,
        handlelength=1,
    )
    section.figure(figure, "People by the error of the zone that they live in. Pale is good.")


def _zone_table(results: Results, section: Section, method: str, level: str, year: int) -> None:
    query = """
        select label as "Zone", census as "Counted", estimate as "Estimated",
            relative_error_pct as "Error, %%"
        from zone_population where (method, level, year) = (%s, %s, %s) and basis <> 'partial'
        order by abs(estimate - census) desc nulls last, label
    """
    caption = f"Each zone of {level} by {method}, the largest error first"
    section.table(
        results.query(query, method, level, year), caption, {"Counted": 0, "Estimated": 0}
    )
