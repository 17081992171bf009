{{ config(materialized='view') }}

select
    estimates.*,
    levels.position as level_position
from {{ ref('zone_estimates') }} as estimates
inner join {{ records('population.validation', 'level text') }} as levels
    on estimates.level = levels.level
where estimates.census is not null
