select
    model,
    part,
    year,
    layer_id,
    layer_year
from {{ source('raw', 'plan_land_use_sources') }}
