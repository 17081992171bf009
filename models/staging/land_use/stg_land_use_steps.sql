select
    scenario,
    start,
    year,
    level,
    demand_is_observed,
    is_scored
from {{ source('ecumene', 'plan_land_use_steps') }}
