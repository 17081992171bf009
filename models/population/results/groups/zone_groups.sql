with maps as (
    select
        planned.method,
        planned.year,
        names.group_name,
        planned.level as source,
        planned.basis
    from {{ ref('stg_population_maps') }} as planned
    cross join (select distinct group_name from {{ ref('int_group_factors') }}) as names
),

zones as (
    select * from {{ ref('stg_zones') }}
),

other_levels as (
    select distinct level from zones
    except
    select source from maps
),

sums as (
    select
        tiles.method,
        tiles.year,
        tiles.group_name,
        other_levels.level,
        sums.zone_id,
        sum(sums.total::numeric)::float8 as people
    from {{ ref('int_group_tiles') }} as tiles
    cross join other_levels
    cross join
        lateral covered_sums(
            tiles.rast, 'study', other_levels.level, tiles.tile_x, tiles.tile_y, people => true
        ) as sums
    group by tiles.method, tiles.year, tiles.group_name, other_levels.level, sums.zone_id
    union all
    select
        method,
        year,
        group_name,
        maps.source,
        ledger.zone_id,
        ledger.placed
    from {{ ref('group_ledger') }} as ledger
    inner join maps using (method, year, group_name)
)

select
    method,
    year,
    level,
    zone_id,
    group_name,
    case when not counts.is_projected then counts.census end as census,
    coalesce(sums.people, 0) as estimate,
    maps.basis
from maps
cross join zones
left join sums using (method, year, group_name, level, zone_id)
left join {{ ref('stg_group_counts') }} as counts using (year, group_name, level, zone_id)
