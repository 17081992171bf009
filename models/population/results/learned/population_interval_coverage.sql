select
    method,
    year,
    level,
    count(*)::integer as zones,
    100 * avg((census between lower and upper)::integer)::float8 as coverage_pct,
    100 * sum(upper - lower) / nullif(sum(census), 0) as width_pct,
    100 * avg((census between trees_lower and trees_upper)::integer)::float8 as trees_coverage_pct
from {{ ref('int_learned_bounds') }}
where (method, year, level, zone_id) in {{ ecumene_scored_zones() }}
group by method, year, level
