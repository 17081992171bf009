select
    position,
    map,
    origin,
    year,
    layer_id,
    grid_id,
    step,
    growth_factor,
    cell_m,
    block_grid_id,
    reference_id,
    points_id
from {{ source('ecumene', 'plan_compare_maps') }}
