select
    model,
    part,
    year,
    layer_id,
    layer_year
from {{ source('ecumene', 'plan_land_use_sources') }}
