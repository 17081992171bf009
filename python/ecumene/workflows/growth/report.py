"""The report's section on growth: the forecast, its skill, and the models behind it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from ecumene.db.session import TileReader
from ecumene.outputs.report import maps
from ecumene.outputs.report.figures import COLOURS, GREY, importance_bars, panels
from ecumene.outputs.report.section import Section
from ecumene.outputs.results import Map, Results
from ecumene.study.workflows.growth import BASELINE
from ecumene.workflows.growth.level import level_of
from ecumene.workflows.growth.methods.codes import AT_START, IN_REFERENCE
from ecumene.workflows.growth.methods.history import share_of
from ecumene.workflows.growth.summary import ACCURACY, AMOUNTS, DECIMALS, DEMAND, LATEST, cautions

OUTCOMES = {
    1: ("hit", COLOURS[2]),
    2: ("miss", COLOURS[0]),
    3: ("false alarm", COLOURS[1]),
    4: ("built before", "#d5d7db"),
}
SERIES = {
    "ratio": "people on built land, %",
    "built_density": "people per built cell",
}

ZONES = """
select
    zone_id, label as "Zone", min(start_cells) as "Built at the start",
    sum(converted)::bigint as "New cells", sum(shortfall)::bigint as "Shortfall",
    (array_agg(population order by year desc))[1] as "People"
from growth_demand join zones using (zone_id)
where (scenario, level) = ('baseline', %s) group by zone_id, label order by 4 desc nulls last, label
"""
CHOICES = """
select
    series as "Series", coalesce('none: ' || fallback, model) as "Model",
    count(*) filter (where is_chosen) as "Zones that use it",
    percentile_cont(0.5) within group (order by mdape_pct) as "Median MdAPE, %"
from growth_models group by 1, 2 order by 1, 3 desc, 2
"""
BACKTESTS = """
select
    recipe || case when is_chosen then ' (used)' else '' end as "Recipe",
    from_year || '–' || to_year as "Years", held_out as "Held out",
    new_cells as "New cells", hits as "Hits"
from growth_backtests order by hits desc
"""


def write(results: Results, section: Section) -> None:
    assert results.study.growth is not None
    until = results.study.growth.until
    zones = results.query(ZONES, level_of(results.study)).set_index("zone_id")
    section.answer(
        f"By {until}, {zones['New cells'].sum():,} cells are forecast to be built, on top of "
        f"{zones['Built at the start'].sum():,}."
    )
    _forecast_maps(results, section, until)
    section.table(results.query(DEMAND, until), f"Each scenario by {until}", DECIMALS)
    for reference, year in results.query(LATEST).itertuples(index=False):
        _skill(results, section, reference, year)
    section.heading("How much is built")
    if len(amounts := results.query(AMOUNTS)):
        caption = "New cells since training. A lower Brier score means better probabilities"
        section.table(amounts, caption, DECIMALS)
    _trends(results, section, zones.Zone[zones["Built at the start"] > 0].head(3))
    section.appendix.table(
        results.query(CHOICES), "The models of each series", {"Median MdAPE, %": 2}
    )
    section.table(zones, f"Each zone by {until}, the most growth first", DECIMALS)
    _transitions(results, section)
    for caution in cautions(results):
        section.limit(caution)
    section.limit(
        "Growth carries the training years forward. It foresees no boom, plan or new road, and "
        "its intervals take the zones' future populations as certain."
    )


def _forecast_maps(results: Results, section: Section, year: int) -> None:
    chance = maps.overview(results.reader("growth_probability", year))
    shown = Map(np.where(chance.cells > 0, 100 * chance.cells, np.nan), chance.grid)
    figure, _ = maps.value_maps(
        {f"Built by {year}": shown}, "probability, %", Normalize(0, 100), "viridis_r"
    )
    section.figure(figure, "The chance that a cell is built. Land built already is at 100%.")
    if not (results.study.growth and results.study.growth.population):
        return
    people = maps.density(results.reader("growth_population", year))
    figure, _ = maps.density_maps({f"People in {year}": people})
    section.figure(figure, "Each zone's future people, on its old and its new built land.")


def _skill(results: Results, section: Section, reference: str, year: int) -> None:
    against = "observed built land" if reference == "observed" else "building footprints"
    section.heading(f"Skill against {against}, {year}")
    scores = results.query(ACCURACY, reference, year)
    section.table(
        scores, "Recall, precision and F1 are of the extent; the rest, of change", DECIMALS
    )
    merit = scores.set_index("Model")["Figure of merit"].dropna()
    if "forecast" in merit:
        others = (
            f"{'above' if merit['forecast'] > x else 'not above'} {x:.3f} for {model}"
            for model, x in merit.drop(["forecast", "no_change"], errors="ignore").items()
        )
        section.answer(
            f"Against {against} in {year}, the growth forecast's figure of merit is "
            f"{', '.join([format(merit['forecast'], '.3f'), *others])}."
        )
    _outcome_maps(results, section, reference, year)
    if reference == "observed":
        _by_year(results, section)
        _reliability(results, section, year)


def _outcome_maps(results: Results, section: Section, reference: str, year: int) -> None:
    key = {"reference": reference, "year": year}
    reader = TileReader(results.connection, "growth_overlays", results.grid, 0, **key)
    cells, grid = maps.overview(reader, classes=True)
    codes = np.nan_to_num(cells).astype(int)
    query = "select models from growth_overlays where (reference, year) = (%s, %s) limit 1"
    bits = results.query(query, reference, year).models[0]
    drawn = {}
    for model in sorted(bits.keys() - {"no_change"}, key=bits.get)[:6]:
        predicted, seen = codes & bits[model] > 0, codes & IN_REFERENCE > 0
        outcome = [codes & AT_START > 0, predicted & seen, seen, predicted]
        drawn[model] = Map(np.select(outcome, [4, 1, 2, 3]), grid)
    figure, _ = maps.class_maps(drawn, OUTCOMES)
    section.figure(
        figure,
        "Where each model built. Of the baselines, neighbours takes the cells with the most built "
        "land around them, and edge those nearest to it.",
    )


def _by_year(results: Results, section: Section) -> None:
    scores = results.query(
        "select * from growth_scores where reference = 'observed' "
        "order by model <> 'forecast', model, year"
    )
    titles = {"figure_of_merit": "Figure of merit", "f1": "F1", "recall": "Recall"}
    titles["precision"] = "Precision"
    has_bands = scores.zone_id.nunique() >= 8  # fewer have no quartiles worth the name
    figure, axes = panels(len(titles), 4, 2.9)
    for panel, (metric, title) in zip(axes, titles.items(), strict=True):
        for model, rows in scores.astype({metric: float}).groupby("model", sort=False):
            whole, zones = rows[rows.zone_id.isna()], rows.dropna(subset="zone_id")
            [line] = panel.plot(whole.year, whole[metric], marker="o", markersize=3, label=model)
            if has_bands:
                low, high = (zones.groupby("year")[metric].quantile(x) for x in (0.25, 0.75))
                panel.fill_between(low.index, low, high, color=line.get_color(), alpha=0.13, lw=0)
        _over_years(panel, title=title)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=7)
    section.figure(
        figure, "All zones together." + " Bands hold the middle half of the zones." * has_bands
    )


def _reliability(results: Results, section: Section, year: int) -> None:
    query = "select * from growth_reliability where year = %s order by up_to_pct"
    bands = results.query(query, year)
    figure, [panel] = panels(height=3.6)
    panel.plot([0, 100], [0, 100], color=GREY, linewidth=0.8)
    panel.plot(bands.forecast_pct, bands.observed_pct, marker="o", color=COLOURS[0], clip_on=False)
    for band in bands.itertuples():
        place = band.forecast_pct, band.observed_pct
        shift = 4, -10
        panel.annotate(f"{band.cells:,}", place, shift, textcoords="offset points", fontsize=8)
    panel.set(xlabel="forecast probability, %", ylabel="cells that were built, %")
    panel.set(xlim=(0, 100), ylim=(0, 100))
    section.figure(
        figure, "Reliable probabilities lie on the diagonal. The numbers count open cells."
    )


def _trends(results: Results, section: Section, labels: pd.Series) -> None:
    if labels.empty:
        return
    series_shown = SERIES if len(results.query("select 1 from growth_forecasts limit 1")) else {}
    width = 1 + len(series_shown)
    figure, axes = panels(width * len(labels), 3, 2.5)
    for row, (zone, label) in enumerate(labels.items()):

        def rows(table: str, zone: str = zone) -> pd.DataFrame:
            return results.query(f"select * from {table} where zone_id = %s order by year", zone)

        history, demand, forecasts = map(
            rows, ["growth_history", "growth_demand", "growth_forecasts"]
        )
        cells, *others = axes[width * row : width * (row + 1)]
        scores = rows("growth_scores").query("reference == 'observed' and model == 'no_change'")
        seen = history[history.is_observed]
        cells.plot(seen.year, seen.built_cells, "k.", label="observed")
        cells.plot(scores.year, scores.true_positives + scores.false_negatives, "k.")
        usual = demand[demand.scenario == BASELINE]
        cells.fill_between(usual.year, usual.cells_lower, usual.cells_upper, alpha=0.15, lw=0)
        for scenario in dict.fromkeys([BASELINE, *sorted(demand.scenario)]):
            path = demand[demand.scenario == scenario]
            cells.plot(path.year, path.built_cells, label=scenario)
        cells.plot(usual.year, usual.line_cells, ":", color=GREY, label="straight line")
        _over_years(cells, title=label, ylabel="built cells")
        for panel, (series, unit) in zip(others, series_shown.items(), strict=True):
            ahead = forecasts[forecasts.series == series]
            past, value, lower, upper = (
                100 * share_of(x.to_numpy(float)) if series == "ratio" else x.to_numpy(float)
                for x in (history[series], ahead.value, ahead.lower, ahead.upper)
            )
            panel.plot(history.year, past, "k.", clip_on=False)
            panel.fill_between(ahead.year, lower, upper, alpha=0.15, lw=0)
            panel.plot(ahead.year, value)
            if series == "ratio":
                low = panel.get_ylim()[0]
                panel.set_ylim(np.clip(low, 0, 99), min(panel.get_ylim()[1], 100))
            _over_years(panel, title=unit if row == 0 else "")
    axes[0].legend()
    section.figure(figure, "The zones that grow most, with 95% intervals.")


def _transitions(results: Results, section: Section) -> None:
    rows = results.query("select * from growth_importances order by importance desc limit 20")
    if rows.empty:
        return
    section.heading("Where it is built")
    figure, [panel] = panels(height=0.9 + 0.22 * len(rows))
    importance_bars(panel, rows.covariate, rows.importance, rows.is_kept)
    section.figure(
        figure, f"What the {rows.recipe[0]} recipe leans on. Sizes are in cells; grey is unused."
    )
    if len(trials := results.query(BACKTESTS)):
        section.appendix.table(trials, "Ways to rank cells, tried within the training years")


def _over_years(panel: Axes, **labels: str) -> None:
    panel.set(**labels)
    panel.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
