select
    map,
    position + 1 as position,
    origin,
    year,
    growth_factor,
    grid_id,
    cell_m,
    step as cells_per_km
from {{ ref('stg_compare_maps') }}
