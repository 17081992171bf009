with observed as (
    select
        zone_id,
        year,
        misses as observed_new
    from {{ ref('growth_scores') }}
    where reference = 'observed' and model = 'no_change' and zone_id is not null
)

select
    year,
    zone_id,
    sum(observed_new)::bigint as observed_new,
    sum(built_cells - start_cells)::bigint as forecast_new,
    sum(line_cells - start_cells)::bigint as line_new,
    sum(constant_density_cells - start_cells)::bigint as constant_density_new,
    count(*)::integer as zones,
    100 * avg((start_cells + observed_new between cells_lower and cells_upper)::integer)::float8
        as coverage_pct
from observed
inner join {{ ref('growth_demand') }} as demand using (zone_id, year)
where demand.scenario = 'baseline' and demand.start_cells is not null
group by year, rollup (zone_id)
