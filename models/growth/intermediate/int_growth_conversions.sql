{{ config(indexes=[{'columns': ['tile_x', 'tile_y']}]) }}

with recursive history as (
    select
        *,
        max(year) filter (where is_observed) over years as origin,
        built_cells - lag(built_cells) over years as cells
    from {{ ref('growth_history') }}
    window years as (partition by zone_id order by year)
),

wanted as (
    select
        models.model,
        demand.scenario,
        min(demand.year) over () - 1 as origin,
        demand.zone_id,
        demand.year,
        demand.converted as cells
    from {{ ref('growth_demand') }} as demand
    cross join (values ('forecast'), ('edge'), ('neighbours')) as models (model)
    where models.model = 'forecast' or demand.scenario = 'baseline'
    union all
    select
        'interpolated' as model,
        'baseline' as scenario,
        origin,
        zone_id,
        year,
        cells
    from history
    where not is_observed
),

-- A year at a time, since lights give each year an order of its own.
steps as (
    select
        model,
        scenario,
        origin,
        zone_id,
        array_agg(year order by year) as years,
        array_agg(cells order by year) as quotas,
        0 as step,
        array[]::float8[] as taken,
        null::integer[] as xs,
        null::integer[] as ys,
        null::integer[] as cells
    from wanted
    where cells > 0
    group by model, scenario, origin, zone_id
    union all
    select
        steps.model,
        steps.scenario,
        steps.origin,
        steps.zone_id,
        steps.years,
        steps.quotas,
        steps.step + 1 as step,
        steps.taken || won.draws as taken,
        won.xs,
        won.ys,
        won.cells
    from steps
    cross join lateral {{ ecumene_growth_winners(ref('int_growth_candidates')) }} as won
    where steps.step < cardinality(steps.years)
)

select
    model,
    scenario,
    zone_id,
    years[step] as year,
    unnest(xs) as tile_x,
    unnest(ys) as tile_y,
    unnest(cells) as cell
from steps
