select
    layer_id,
    year
from {{ source('raw', 'plan_growth_maps') }}
