{{ config(materialized='view') }}

{{ own_weights() }}

union all

select
    method,
    year,
    level,
    tile_x,
    tile_y,
    rast,
    null::raster as unmasked
from {{ ref('blend_weights') }}
