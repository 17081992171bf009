select
    grid_id,
    tile_x,
    tile_y,
    outline
from {{ source('ecumene', 'land') }}
