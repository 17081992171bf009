select
    window_m,
    scales,
    areas,
    as_of,
    outcomes
from {{ source('ecumene', 'plan_industrial_plan') }}
