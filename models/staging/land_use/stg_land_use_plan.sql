select
    first_year,
    last_year,
    radii,
    level,
    residential,
    window_decay
from {{ source('raw', 'plan_land_use_plan') }}
