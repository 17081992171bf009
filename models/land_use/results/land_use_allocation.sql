{% set steps = ref('int_land_use_steps') %}

with prices as (
    select
        scenario,
        year,
        region.key as zone_id,
        price.class::integer as class,
        price.value::float8 as shadow_price
    from {{ steps }},
        jsonb_each(prices) as region,
        jsonb_array_elements(region.value) with ordinality as price (value, class)
    where part = 'prices'
),

utilities as (
    select
        scenario,
        year,
        tile_x,
        tile_y,
        array_agg(rast order by class) as rasts
    from {{ steps }}
    where part = 'utility'
    group by scenario, year, tile_x, tile_y
),

margins as (
    select
        scenario,
        year,
        gains.zone as zone_id,
        gains.class,
        gains.other,
        sum(gains.cells)::bigint as cells,
        max(gains.gain) as gain
    from {{ steps }} as land
    inner join utilities using (scenario, year, tile_x, tile_y)
    cross join {{ ref('stg_land_use_plan') }}
    cross join lateral switching_gains(land.rast, rasts, level, tile_x, tile_y) as gains
    where land.model = 'simulation' and land.part = 'land'
    group by scenario, year, gains.zone, gains.class, gains.other
),

held as (
    select
        scenario,
        year,
        zone_id,
        own.class,
        max(margins.cells) as cells,
        max(margins.gain + (instead.shadow_price - own.shadow_price)) as regret
    from margins
    inner join prices as own using (scenario, year, zone_id, class)
    inner join prices as instead using (scenario, year, zone_id)
    where instead.class = margins.other
    group by scenario, year, zone_id, own.class
)

select
    scenario,
    year,
    zone_id,
    class,
    demand.class_name,
    demand.start_cells,
    demand.cells as demanded_cells,
    coalesce(held.cells, 0) as cells,
    demand.cell_km2,
    prices.shadow_price,
    held.regret
from {{ ref('int_land_use_demand') }} as demand
left join held using (scenario, year, zone_id, class)
left join prices using (scenario, year, zone_id, class)
