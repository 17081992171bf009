select
    years,
    radii,
    level,
    residential,
    window_decay,
    area_tolerance
from {{ source('ecumene', 'plan_land_use_plan') }}
