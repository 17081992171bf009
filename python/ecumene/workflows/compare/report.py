"""The report's section on compared maps. It never draws the reference, which may be households."""

import numpy as np
import pandas as pd

from ecumene.db.session import TileReader
from ecumene.outputs.report import maps
from ecumene.outputs.report.section import Section
from ecumene.outputs.results import Results
from ecumene.study.workflows.compare import REFERENCE, Compare
from ecumene.workflows.compare import report_figures as figures

MOST_DRAWN = 6

MAPS = """
select map, origin, year, growth_factor, cell_m, cell_m * cells_per_km as block_m,
    km.gofr, km.gofr_normalised, km.r2, km.bias, km.rmse, km.wdoc, own.gofr as own_gofr
from compared_maps
left join (select * from map_accuracy where resolution = '1km' and zone_id is null) as km
    using (map)
left join (select * from map_accuracy where resolution = 'native' and zone_id is null) as own
    using (map)
order by origin = 'reference', km.gofr, position
"""
SUMMARY = """
select map as "Map", origin as "From", year as "Year", cell_m as "Cell, m", own.total as "People",
    km.max_density as "Highest per km²", km.empty_pct as "Empty, %", km.urban_pct as "Urban, %",
    km.pareto_number as "Pareto number"
from compared_maps
join map_summary as own using (map)
join map_summary as km using (map)
where (own.resolution, km.resolution) = ('native', '1km')
order by position
"""
ZONES = """
select map, zone_id, label, gofr, gofr_normalised, people, reference_people
from map_accuracy join zones using (zone_id)
where (level, resolution) = (%s, '1km')
"""
CLASSES = """
select map as "Map",
    coalesce(density_from || ' to ' || density_to, density_from || ' and over') as "People per km²",
    cells_pct as "Cells, %%", people_pct as "People, %%",
    accuracy as "Accuracy", recall as "Recall", precision as "Precision"
from map_classes where resolution = '1km' and map = any(%s)
order by array_position(%s, map), density_from
"""


def write(results: Results, section: Section) -> None:
    settings = results.study.compare
    assert settings is not None
    compared = results.query(MAPS).set_index("map")
    compared = compared[compared.origin != "reference"]
    names = list(compared.index[:MOST_DRAWN])
    colours = figures.colours_of(names)
    if len(compared) > MOST_DRAWN:
        section.text(f"The figures show the first {MOST_DRAWN} of {len(compared)} maps.")
    _maps(results, section, names)
    if compared.gofr.notna().any():
        _answer(section, compared)
        _fit(results, section, compared, colours)
        if settings.by:
            _by_zone(results, section, settings.by, names)
    else:
        section.answer("No reference tells the compared maps apart: they are described, unranked.")
    _distributions(results, section, colours)
    if settings.risk:
        _risk(results, section, settings.risk.layer, colours)
    _limits(section, settings, compared)


def _rows(results: Results, table: str, where: str = "resolution = '1km'") -> pd.DataFrame:
    return results.query(f"select * from {table} where {where}")


def _answer(section: Section, compared: pd.DataFrame) -> None:
    best, *others = compared.dropna(subset="gofr").itertuples()
    next_best = f", against {others[0].gofr:.3f} for {others[0].Index}" if others else ""
    section.answer(
        f"Of the compared maps, {best.Index} is closest to the reference at 1 km, with a "
        f"goodness-of-fit ratio (GOFR) of {best.gofr:.3f}{next_best}. A perfect map scores 0, "
        "and a flat one 1."
    )
    sides = compared.block_m
    if sides.max() > 1.1 * sides.min():
        section.answer(
            f"The test is not quite even: those cells run from {sides.min():,.0f} m for "
            f"{sides.idxmin()} to {sides.max():,.0f} m for {sides.idxmax()}, and larger ones are "
            "easier. The degree of correspondence compares them window for window."
        )


def _maps(results: Results, section: Section, names: list[str]) -> None:
    grids = dict(results.query("select distinct map, grid_id from compared_tiles").to_numpy())
    readers = {
        name: TileReader(
            results.connection, "compared_tiles", results.grids[grids[name]], np.nan, map=name
        )
        for name in names
        if name in grids
    }
    if readers:
        figure, _ = maps.density_maps({name: maps.density(x) for name, x in readers.items()})
        section.figure(figure, "The maps at about 1 km, on one colour scale.")


def _fit(
    results: Results, section: Section, compared: pd.DataFrame, colours: figures.Colours
) -> None:
    section.heading("Fit to the reference")
    titles = {"gofr": "GOFR", "gofr_normalised": "Normalised", "r2": "R²", "bias": "Bias"}
    titles |= {"rmse": "RMSE", "wdoc": "Correspondence", "own_gofr": "GOFR on its own cells"}
    section.table(
        compared.reset_index(),
        "Scores at 1 km. Bias and RMSE are in people per cell",
        dict.fromkeys(titles.values(), 3) | {"Bias": 1, "RMSE": 1},
        {"map": "Map"} | titles,
    )
    pairs = _rows(results, "map_pairs", "(resolution, measure) = ('1km', 'density')")
    section.figure(
        figures.pairs(pairs, list(colours)),
        "Each 1 km cell, in people per km². Densities below 1 are drawn at 1.",
    )
    windows = _rows(results, "map_correspondence", "resolution = 'native' and zone_id is null")
    section.figure(
        figures.correspondence(windows, colours),
        "The share of people in the right window, from each map's own cells upward.",
    )
    section.figure(
        figures.profiles(_rows(results, "map_profiles"), colours),
        "How well each map finds the 1 km cells above a density. Recall is the share of the "
        "reference's that it finds, and precision the share of its own that are right.",
    )


def _by_zone(results: Results, section: Section, level: str, names: list[str]) -> None:
    zones = results.query(ZONES, level)
    if zones.empty:
        return
    zones = zones.astype({"gofr": float, "gofr_normalised": float, "reference_people": float})
    for score, title in ("gofr", "GOFR"), ("gofr_normalised", "Normalised GOFR"):
        wide = zones.pivot(index=["label", "zone_id"], columns="map", values=score)
        wide = wide.reindex(columns=names).droplevel("zone_id")
        table = wide.reset_index(names="Zone:" if "Zone" in names else "Zone")
        section.table(table, f"{title} at 1 km in each zone", dict.fromkeys(names, 3))
    if withheld := zones[zones.reference_people.isna()].zone_id.nunique():
        section.limit(
            f"No figure of the reference is given for {withheld:,} zones of {level}, so that none "
            "rests on fewer than ten points. Zones that it did not cover count against the maps."
        )
    uncounted = zones[(zones.reference_people == 0) & (zones.people > 0)].zone_id.nunique()
    if uncounted:
        section.limit(
            f"The reference has nobody in {uncounted:,} zones of {level} where a map has people. "
            "If it did not cover them, remove them from the study: they count against the maps."
        )


def _distributions(results: Results, section: Section, colours: figures.Colours) -> None:
    section.heading("How each map spreads its people")
    if (bins := _rows(results, "map_distribution")).empty:
        section.text("The zones hold the centre of no 1 km cell, so there is nothing to describe.")
        return
    section.table(
        results.query(SUMMARY),
        "At 1 km. With a Pareto number of p, the densest p% of cells hold (100 − p)% of people",
        {"Cell, m": 0, "People": 0, "Highest per km²": 0},
    )
    section.figure(
        figures.distributions(bins, colours),
        "Land and people by the density of their 1 km cell.",
    )
    names = [*colours, REFERENCE]
    section.table(
        results.query(CLASSES, names, names),
        "Classes of density at 1 km",
        dict.fromkeys(["Accuracy", "Recall", "Precision"], 3),
    )


def _risk(results: Results, section: Section, layer: str, colours: figures.Colours) -> None:
    section.heading(f"People at risk: {layer}")
    means = _rows(results, "map_risk", "zone_id is null and mean_risk is not null").set_index("map")
    if means.empty:
        section.text(f"No map has people where {layer} has data.")
        return
    section.answer(
        f"The choice of map moves the mean of {layer}, weighted by people, between "
        f"{means.mean_risk.min():,.4g} and {means.mean_risk.max():,.4g}."
    )
    table = pd.DataFrame(
        {"Mean": means.mean_risk, "People without data": means.people_without_data}
    )
    decimals = {"Mean": 3, "People without data": 0}
    above = _rows(results, "map_risk_thresholds", "zone_id is null").set_index("map")
    for threshold, rows in above.groupby("threshold"):
        table[title := f"Above {threshold:g}"], decimals[title] = rows.people, 0
        table[f"{title}, %"] = rows.people_pct
    section.table(table.sort_values("Mean").reset_index(names="Map"), "Risk by map", decimals)
    bins = _rows(results, "map_risk_distribution", "zone_id is null")
    section.figure(figures.risk(bins, layer, colours), f"People by the {layer} of their cell.")


def _limits(section: Section, settings: Compare, compared: pd.DataFrame) -> None:
    if settings.reference:
        section.limit(
            "The reference is taken as true, so people whom it missed count against the maps. "
            "A map made from the same census is flattered."
        )
    for row in compared.itertuples():
        if row.growth_factor != 1:
            section.limit(
                f"{row.Index} is of {row.year:.0f}. It was multiplied by {row.growth_factor:.4g}, "
                "as if every place had grown alike."
            )
        elif settings.target_year and pd.notna(row.year) and row.year != settings.target_year:
            section.limit(
                f"{row.Index} is of {row.year:.0f}, not {settings.target_year}, and was not "
                "rescaled. The normalised GOFR allows for even growth."
            )
