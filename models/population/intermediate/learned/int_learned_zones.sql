with ground as not materialized (
    select * from {{ ref('int_learned_ground') }}
),

-- Without a `weight`, the kept weights are the land.
weighed as not materialized (
    select * from ground
    where (method, year) in (
        select
            method,
            year
        from {{ ref('stg_population_maps') }}
        where has_weight
    )
),

weights as (
    {{ ecumene_zone_weights('weighed', 'kept', 'method, year') }}
),

areas as (
    {{ ecumene_zone_weights('ground', 'land', 'method, year') }}
)

select
    method,
    year,
    zone_id,
    census.population as census,
    coalesce(case when maps.has_weight then weights.weight else areas.weight end, 0) as weight,
    areas.weight as area
from areas
inner join {{ ref('stg_population_maps') }} as maps using (method, year)
left join {{ ref('stg_census') }} as census using (level, year, zone_id)
left join weights using (method, year, zone_id)
