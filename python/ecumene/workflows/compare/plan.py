"""Which maps are compared, on which grids, and by how much each is rescaled."""

from contextlib import nullcontext

from ecumene.common.problems import InputError, listing, suggestion
from ecumene.common.progress import muted, say
from ecumene.geo.grid import STUDY_GRID
from ecumene.geo.metres import square_side
from ecumene.geo.other_grids import around_study, kilometre_step
from ecumene.ingest.layers import load_layer
from ecumene.ingest.loader import Loader
from ecumene.ingest.own_cells import on_own_cells
from ecumene.study.base import Use
from ecumene.study.workflows.compare import COMPOSITE, REFERENCE, Compare, Composite, Counts
from ecumene.workflows.compare.coastal_features import add_ashore
from ecumene.workflows.compare.methods.tallies import CLASS_BREAKS, EMPTY, POWERS, RATIO, URBAN
from ecumene.workflows.compare.plan_reference import holds_homes, load_points, load_reference
from ecumene.workflows.compare.tables import CompositePlan, Densities, Entry, RiskPlan, Threshold


def plan(settings: Compare, loader: Loader) -> None:
    _check_names(settings, loader.study.methods)
    entries, year = [], settings.target_year
    for name, spec in settings.maps.items():
        with loader.problems.at(f"compare.maps.{name}"):
            entries.append(_load_map(loader, name, spec))
    step = kilometre_step(loader.grid)
    for name in loader.study.methods:
        by_year = {x.year or 0: x for x in loader.layers.series(name, method=True)}
        layer = by_year[_nearest(list(by_year), year)]
        entries.append(Entry(name, "method", layer.year, layer.id, STUDY_GRID, step))
    if settings.composite:
        made_for = _plan_composite(settings, settings.composite, entries, loader)
        entries.append(
            Entry(COMPOSITE, "composite", made_for, "compare.composite", STUDY_GRID, step)
        )

    risk = None
    if settings.risk:
        risk = on_own_cells(loader, loader.layers.at(settings.risk.layer, year)).with_people
    references: dict[str, str] = {}
    points: dict[str, str] = {}
    if settings.reference and entries:
        with loader.problems.at("compare.reference"):
            for grid_id in dict.fromkeys(x.grid_id for x in [*entries, risk] if x):
                references[grid_id] = load_reference(loader, settings.reference, grid_id)
                if holds_homes(loader, settings.reference):
                    with muted() if points else nullcontext():  # each grid has the same to say
                        points[grid_id] = load_points(loader, settings.reference, grid_id)
            finest = min(entries, key=lambda entry: square_side(loader.grids[entry.grid_id]))
            layer_id = references[finest.grid_id]
            entries.append(
                Entry(REFERENCE, "reference", year, layer_id, finest.grid_id, finest.step)
            )
    rows = [
        entry._replace(
            growth_factor=_growth_factor(settings, entry),
            cell_m=square_side(loader.grids[entry.grid_id]),
            block_grid_id=loader.shared_grid(
                "compare", loader.grids[entry.grid_id].in_blocks(entry.step)
            ),
            reference_id=references.get(entry.grid_id),
            points_id=points.get(entry.grid_id),
        )
        for entry in entries
    ]
    loader.add_plan(Entry, rows)
    loader.add_plan(Threshold, map(Threshold, sorted({*settings.thresholds})))
    loader.add_plan(
        Densities, [Densities(EMPTY, URBAN, [*CLASS_BREAKS], RATIO, RATIO ** POWERS[0])]
    )
    if risk and settings.risk:
        there = risk.grid_id, references.get(risk.grid_id), points.get(risk.grid_id)
        thresholds = sorted({*settings.risk.thresholds})
        loader.add_plan(RiskPlan, [RiskPlan(risk.id, settings.by, thresholds, *there)])


def _check_names(settings: Compare, methods: list[str]) -> None:
    names = [*settings.maps, *methods]
    if not names:
        raise InputError("there is nothing to compare: list `maps`, or add population methods")
    made = [name for name in (REFERENCE, COMPOSITE) if getattr(settings, name)]
    for name in names:
        if [*names, *made].count(name) > 1:
            raise InputError(f"two of the compared maps are named `{name}`; rename one")
    for key in ("urban", "elsewhere") if settings.composite else ():
        if (name := getattr(settings.composite, key)) not in names:
            raise InputError(
                f"`composite.{key}`: no map or method is named `{name}`. {suggestion(name, names)}"
            )


def _load_map(loader: Loader, name: str, spec: Counts) -> Entry:
    """A raster keeps its own cells. Features are shared out over the study's."""
    layer, grid, step = spec.as_layer, loader.grid, kilometre_step(loader.grid)
    if (source := loader.source(layer)).is_raster:
        with source.raster(layer) as raster:
            grid, step = around_study(raster.grid(grid.tile_size), grid, bool(loader.study.zones))
    elif not spec.value:
        raise InputError(f"{source.name} is not a raster, so name its column of people in `value`")
    elif spec.x and not spec.cell:
        raise InputError(
            f"the rows of {source.name} are points. Give the side of the square that each stands "
            "for in `cell`. Homes go in `reference`, which keeps them private."
        )
    entry = Entry(
        name, "file", spec.year, f"compare.map.{name}", loader.shared_grid("compare", grid), step
    )
    if source.is_raster:
        load_layer(loader, entry.layer_id, layer, entry.grid_id, use=Use.AMOUNT)
    else:
        add_ashore(loader, entry.layer_id, source, layer, entry.grid_id)
    return entry


def _plan_composite(
    settings: Compare, composite: Composite, entries: list[Entry], loader: Loader
) -> int | None:
    """Record how the composite is made, and return the year that it stands for."""
    parts = {x.year for x in entries if x.map in (composite.urban, composite.elsewhere)}
    year: int | None
    if composite.rescale_to:
        year = _nearest(loader.census_years(composite.rescale_to), settings.target_year)
        if uncounted := loader.uncounted(composite.rescale_to):
            raise InputError(f"`rescale_to` needs a count in every zone. See {listing(uncounted)}")
    elif settings.growth_rate is not None:
        year = settings.target_year
    else:
        year = parts.pop() if len(parts) == 1 else None
    loader.add_plan(CompositePlan, [CompositePlan(composite.rescale_to, year)])
    return year


def _nearest(years: list[int], wanted: int | None) -> int:
    """The nearest year, and the earlier of two as near. By default, the latest."""
    return min(years, key=lambda year: (abs(year - wanted), year)) if wanted else max(years)


def _growth_factor(settings: Compare, entry: Entry) -> float:
    wanted = settings.target_year
    if not (wanted and entry.year) or wanted == entry.year:
        return 1.0
    if settings.growth_rate is None:
        say(f"`{entry.map}` is of {entry.year}, not {wanted}. Only `growth_rate` rescales it.")
        return 1.0
    return float((1 + settings.growth_rate) ** (wanted - entry.year))
