select
    grid_id,
    wkt,
    west,
    north,
    cell_width,
    cell_height,
    width,
    height,
    tile_size,
    srid,
    starts_with(wkt, 'GEOG') as is_geographic
from {{ source('ecumene', 'grids') }}
