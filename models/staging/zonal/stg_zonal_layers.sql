select
    layer_id,
    has_classes,
    people_year
from {{ source('ecumene', 'plan_zonal_layers') }}
