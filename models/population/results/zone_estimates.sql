with maps as (
    select * from {{ ref('stg_population_maps') }}
),

zones as (
    select * from {{ ref('stg_zones') }}
),

other_levels as (
    select distinct level from zones
    except
    select level from maps
),

covered as (
    select
        tiles.method,
        tiles.year,
        other_levels.level,
        sums.zone_id,
        sum(sums.total::numeric)::float8 as people
    from {{ ref('int_population_tiles') }} as tiles
    cross join other_levels
    cross join
        lateral covered_sums(
            tiles.rast, 'study', other_levels.level, tiles.tile_x, tiles.tile_y, people => true
        ) as sums
    group by tiles.method, tiles.year, other_levels.level, sums.zone_id
),

sums as (
    select * from covered
    union all
    select
        ledger.method,
        ledger.year,
        maps.level,
        ledger.zone_id,
        ledger.placed
    from {{ ref('population_ledger') }} as ledger
    inner join maps on ledger.method = maps.method and ledger.year = maps.year
),

each_zone as (
    select
        maps.method,
        maps.year,
        maps.basis,
        zones.level,
        zones.zone_id
    from maps cross join zones
)

select
    method,
    year,
    level,
    zone_id,
    census.population as census,
    coalesce(sums.people, 0) as estimate,
    case
        when unscored.outside_pct is null and each_zone.basis = 'census'
            then {{ ecumene_relative_error_pct('coalesce(sums.people, 0)', 'census.population') }}
    end as relative_error_pct,
    each_zone.basis,
    (row_number() over (order by method, year, level, zone_id))::integer as row_id
from each_zone
left join sums using (method, year, level, zone_id)
left join {{ ref('population_unscored') }} as unscored using (level, zone_id)
left join {{ ref('stg_census') }} as census using (year, level, zone_id)
