select
    layer_id,
    fraction_id
from {{ source('ecumene', 'plan_industrial_maps') }}
