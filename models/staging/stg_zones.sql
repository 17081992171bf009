select
    level,
    zone_id,
    label,
    geom,
    tile_x,
    tile_y,
    cell,
    beyond_source
from {{ source('ecumene', 'zones') }}
