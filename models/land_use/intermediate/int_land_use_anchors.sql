{% set tiles = ref('int_tiles_after_population') %}

with scenarios as (
    select distinct
        scenario,
        start,
        level,
        demand_is_observed
    from {{ ref('stg_land_use_steps') }}
),

wanted as (
    select
        scenario,
        start,
        level,
        part,
        year,
        layer_id,
        layer_year
    from scenarios
    cross join {{ ref('stg_land_use_sources') }}
    where
        model = 'observed'
        and (year = start or (year > start and year = layer_year and demand_is_observed))
),

maps as (
    select distinct
        part,
        start,
        level,
        year,
        layer_id
    from wanted
),

-- A change to or from a fixed class, or into nodata, cannot be simulated, so it is not demanded.
land as (
    select
        maps.start,
        maps.year,
        moves.zone as zone_id,
        case when was.is_fixed or became.is_fixed is not false then was.class else became.class end
            as class,
        sum(moves.cells) as amount
    from maps
    inner join maps as starts
        on (starts.part, starts.start, starts.year) = (maps.part, maps.start, maps.start)
    inner join {{ tiles }} as one on starts.layer_id = one.layer_id
    left join {{ tiles }} as later
        on (later.layer_id, later.tile_x, later.tile_y) = (maps.layer_id, one.tile_x, one.tile_y)
    cross join
        lateral transitions(one.rast, later.rast, maps.level, one.tile_x, one.tile_y) as moves
    inner join {{ ref('land_use_classes') }} as was on moves.was = any(was.codes)
    left join {{ ref('land_use_classes') }} as became on moves.became = any(became.codes)
    where maps.part = 'land'
    group by 1, 2, 3, 4
),

people as (
    select
        maps.start,
        maps.year,
        sums.zone_id,
        0 as class,
        sum(sums.total) as amount
    from maps
    inner join {{ tiles }} using (layer_id)
    cross join lateral zone_sums(rast, 'study', level, tile_x, tile_y) as sums
    where maps.part = 'people'
    group by 1, 2, 3
),

found as (
    select * from land
    union all
    select * from people
),

kinds as (
    select
        'land' as part,
        class
    from {{ ref('land_use_classes') }}
    union all
    select
        'people' as part,
        0 as class
)

select
    scenario,
    zone_id,
    wanted.layer_year as year,
    class,
    coalesce(found.amount, 0)::float8 as amount,
    null::float8 as unit_m2
from wanted
inner join {{ ref('stg_zones') }} using (level)
inner join kinds using (part)
left join found using (start, year, zone_id, class)

union all

select
    scenario,
    zone_id,
    year,
    class,
    amount,
    case when class > 0 then unit_m2 end as unit_m2
from {{ ref('stg_land_use_amounts') }}
