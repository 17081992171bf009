select
    layer_id,
    tile_x,
    tile_y,
    rast
from {{ source('ecumene', 'tiles') }}
