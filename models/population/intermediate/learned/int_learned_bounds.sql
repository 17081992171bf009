with spread as (
    select * from {{ ref('int_learned_spread') }}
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

meetings as (
    select
        method,
        year,
        level,
        zone_id,
        source_id,
        sum(people::numeric)::float8 as people
    from spread
    group by method, year, level, zone_id, source_id
),

sources as (
    select
        method,
        year,
        source_id,
        people as source_people
    from meetings
    where zone_id is null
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
),

-- Errors pile up as a count is divided again and again. The depth is the number of divisions by e
-- that lead from its source zones to a zone: 0 for one that is made of whole source zones.
depths as (
    select
        method,
        year,
        level,
        zone_id,
        sum((people ^ 2 * greatest(ln(source_people / people), 0))::numeric)::float8
        / sum(people::numeric)::float8 ^ 2 as depth,
        sum(source_people::numeric)::float8 as most
    from meetings
    inner join sources using (method, year, source_id)
    where zone_id is not null
    group by method, year, level, zone_id
),

parts as (
    select
        method,
        year,
        level,
        zone_id,
        zones.census,
        zones.estimate,
        least(percentiles.lower, zones.estimate) as trees_lower,
        greatest(percentiles.upper, zones.estimate) as trees_upper,
        greatest(depths.most, zones.estimate) as most,
        -- Nine tenths of a normal distribution lie within 1.645 standard deviations.
        1.645 ^ 2 * fits.scatter * depths.depth as margin
    from {{ ref('zone_estimates') }} as zones
    inner join {{ ref('int_learned_fits') }} as fits using (method, year)
    left join percentiles using (method, year, level, zone_id)
    left join depths using (method, year, level, zone_id)
),

-- The two errors are taken as independent, and add in squares on a log scale.
widened as (
    select
        *,
        estimate / exp(sqrt(ln(estimate / nullif(trees_lower, 0)) ^ 2 + margin)) as lower,
        estimate * exp(sqrt(ln(trees_upper / nullif(estimate, 0)) ^ 2 + margin)) as upper
    from parts
)

-- Bounds are whole people, unless rounding would leave out the estimate.
select
    method,
    year,
    level,
    zone_id,
    census,
    estimate,
    least(round(lower), estimate) as lower,
    greatest(round(least(upper, most)), estimate) as upper,
    least(round(trees_lower), estimate) as trees_lower,
    greatest(round(trees_upper), estimate) as trees_upper
from widened
