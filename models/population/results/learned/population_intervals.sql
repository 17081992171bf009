{{ config(materialized='view', indexes=[{'columns': ['level', 'zone_id']}]) }}

select
    bounds.*,
    coverage.coverage_pct
from {{ ref('int_learned_bounds') }} as bounds
left join {{ ref('population_interval_coverage') }} as coverage using (method, year, level)
