{{ config(materialized='view') }}

{{ ecumene_own_weights() }}

union all

select
    method,
    year,
    level,
    tile_x,
    tile_y,
    rast,
    null::raster as unmasked
from {{ ref('int_blend_weights') }}
