with pieces as (
    select
        spread.method,
        spread.year,
        spread.level,
        spread.zone_id,
        spread.source_id,
        spread.people,
        tree.number,
        tree.weight
    from {{ ref('learned_spread') }} as spread
    cross join unnest(spread.weights) with ordinality as tree (weight, number)
),

-- Each tree's map is scaled to hold the same people in every source zone.
factors as (
    select
        method,
        year,
        source_id,
        number,
        (sum(people::numeric) / sum(weight::numeric))::float8 as factor
    from pieces
    where zone_id is null
    group by method, year, source_id, number
),

by_tree as (
    select
        method,
        year,
        level,
        zone_id,
        sum((pieces.weight * factors.factor)::numeric)::float8 as people
    from pieces
    inner join factors using (method, year, source_id, number)
    where zone_id is not null
    group by method, year, level, zone_id, number
),

percentiles as (
    select
        method,
        year,
        level,
        zone_id,
        percentile_cont(0.05) within group (order by people) as lower,
        percentile_cont(0.95) within group (order by people) as upper
    from by_tree
    group by method, year, level, zone_id
)

select
    method,
    year,
    level,
    zone_id,
    zones.census,
    zones.estimate,
    least(percentiles.lower, zones.estimate) as lower,
    greatest(percentiles.upper, zones.estimate) as upper
from {{ ref('zone_estimates') }} as zones
inner join {{ ref('learned_fits') }} using (method, year)
left join percentiles using (method, year, level, zone_id)
