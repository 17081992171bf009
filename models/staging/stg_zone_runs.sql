select
    grid_id,
    level,
    tile_x,
    tile_y,
    zone_id,
    starts,
    lengths
from {{ source('ecumene', 'zone_runs') }}
