with maps as (
    select * from {{ ref('stg_population_maps') }}
),

zones as (
    select * from {{ ref('stg_zones') }}
),

sums as (
    select * from {{ ref('int_population_covered') }}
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
