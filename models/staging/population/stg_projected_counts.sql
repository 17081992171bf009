select
    level,
    zone_id,
    year,
    population
from {{ source('raw', 'plan_projected_counts') }}
