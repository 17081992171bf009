select
    years,
    radii,
    level,
    residential,
    window_decay,
    area_tolerance
from {{ source('raw', 'plan_land_use_plan') }}
