select
    level,
    zone_id,
    year,
    population
from {{ source('ecumene', 'plan_projected_counts') }}
