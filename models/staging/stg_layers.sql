select
    layer_id,
    layer,
    year,
    kind,
    fill,
    origin,
    grid_id,
    position
from {{ source('ecumene', 'layers') }}
