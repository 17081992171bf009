select
    window_m,
    scales,
    areas,
    as_of,
    outcomes
from {{ source('raw', 'plan_industrial_plan') }}
