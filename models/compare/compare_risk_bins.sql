with plan as (
    select
        risk.layer_id,
        risk.level,
        layers.fill,
        -- Negated and upward, so that width_bucket puts a value equal to a threshold below it.
        array(select -unnest(risk.thresholds) order by 1)::float8 [] as negated
    from {{ records('compare.risk', 'layer_id text, level text, thresholds real[]') }} as risk
    inner join {{ source('raw', 'layers') }} as layers on risk.layer_id = layers.layer_id
),

risks as not materialized (
    select * from {{ ref('tiles_after_population') }}
    where layer_id = (select plan.layer_id from plan)
),

-- A power of ten that cuts the layer's range into 10 to 100 bins.
steps as (
    select coalesce(10 ^ floor(log(nullif(max(stats.max) - min(stats.min), 0)) - 0.999), 1) as step
    from risks, st_summarystats(risks.rast) as stats
),

tiles as (
    select
        people.map,
        people.tile_x,
        people.tile_y,
        st_asbinary(people.rast) as people,
        st_asbinary(risks.rast) as risks,
        st_width(people.rast) * st_height(people.rast) as cells
    from {{ ref('compare_people') }} as people
    left join risks on people.tile_x = risks.tile_x and people.tile_y = risks.tile_y
    offset 0 -- so that a tile is serialised once for all its zones
),

cells as (
    select
        tiles.map,
        runs.zone_id,
        {% for name, column in [('people', 'people'), ('risk', 'risks')] %}
            unnest(cell_values(gathered(
                tiles.{{ column }},
                coalesce(runs.starts, array[0]),
                coalesce(runs.lengths, array[tiles.cells])
            ))) as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from tiles
    left join lateral (
        select * from {{ source('raw', 'zone_runs') }}
        where
            (grid_id, level, tile_x, tile_y)
            = ('study', (select plan.level from plan), tiles.tile_x, tiles.tile_y)
        offset 0
    ) as runs on true
),

inhabited as (
    select
        map,
        zone_id,
        people,
        nullif(coalesce(risk, (select plan.fill from plan)), 'NaN') as risk
    from cells
    where people > 0
),

bins as (
    select
        map,
        zone_id,
        ceil(risk / (select steps.step from steps) - 1e-4) as bin,
        min(risk) as lowest,
        sum(people) as people,
        sum(people * risk) as burden
    from inhabited
    group by map, zone_id, bin, width_bucket(-risk, (select plan.negated from plan))
)

select
    bins.map,
    areas.zone_id,
    ((bins.bin - 1)::numeric * steps.step::numeric)::float8 as risk_from,
    (bins.bin::numeric * steps.step::numeric)::float8 as risk_to,
    bins.lowest,
    bins.people,
    bins.burden
from bins
cross join steps
-- Each bin counts everywhere, and in its zone if it has one.
cross join lateral (
    select null::text
    union
    select bins.zone_id
) as areas (zone_id)
