with spread as (
    select * from {{ ecumene_due(ref('int_learned_spread')) }} as due
),

pieces as (
    select
        spread.method,
        spread.year,
        spread.level,
        spread.zone_id,
        spread.source_id,
        tree.number,
        tree.weight
    from spread
    cross join unnest(spread.weights) with ordinality as tree (weight, number)
),

sources as (
    select
        method,
        year,
        source_id,
        sum(people::numeric)::float8 as source_people
    from spread
    where zone_id is null
    group by method, year, source_id
),

-- Each tree's map is scaled to hold the same people in every source zone.
factors as (
    select
        method,
        year,
        source_id,
        pieces.number,
        sources.source_people / sum(pieces.weight::numeric)::float8 as factor
    from pieces
    inner join sources using (method, year, source_id)
    where pieces.zone_id is null
    group by method, year, source_id, pieces.number, sources.source_people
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
)

select
    method,
    year,
    level,
    zone_id,
    percentile_cont(0.05) within group (order by people) as lower,
    percentile_cont(0.95) within group (order by people) as upper
from by_tree
group by method, year, level, zone_id
