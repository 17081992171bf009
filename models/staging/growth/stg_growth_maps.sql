select
    layer_id,
    year
from {{ source('ecumene', 'plan_growth_maps') }}
