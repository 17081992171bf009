select
    method,
    year,
    level,
    count(*)::integer as zones,
    -- People are whole, so a bound counts to the nearest one.
    100 * avg((census between lower - 0.5 and upper + 0.5)::integer)::float8 as coverage_pct,
    100 * sum(upper - lower) / nullif(sum(census), 0) as width_pct
from {{ ref('learned_bounds') }}
inner join {{ records('population.validation', 'level text') }} as levels using (level)
where census is not null
group by method, year, level
