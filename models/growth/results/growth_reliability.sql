with open_cells as (
    select
        year,
        cells,
        {{ ecumene_growth_probability_pct() }} as pct,
        {{ ecumene_growth_in_reference() }}::integer as seen
    from {{ ref('int_growth_counts') }}
    where reference = 'observed' and {{ ecumene_growth_was_open() }}
)

select
    year,
    (pct + 9) / 10 * 10 as up_to_pct,
    sum(cells)::bigint as cells,
    sum(cells * seen)::bigint as built_cells,
    (sum(cells * pct) / sum(cells))::float8 as forecast_pct,
    (100 * sum(cells * seen) / sum(cells))::float8 as observed_pct,
    (sum(cells * (pct / 100.0 - seen) ^ 2) / sum(cells))::float8 as brier
from open_cells
group by year, up_to_pct
