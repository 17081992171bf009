select
    grid_id,
    tile_x,
    tile_y,
    rast
from {{ source('ecumene', 'cell_areas') }}
