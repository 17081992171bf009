select
    layer_id,
    has_classes,
    people_year
from {{ source('raw', 'plan_zonal_layers') }}
