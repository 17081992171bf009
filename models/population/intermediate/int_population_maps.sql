{{ config(materialized='view') }}

select
    method as map,
    null::text as scenario,
    year,
    'study' as grid_id,
    0::real as fill,
    tile_x,
    tile_y,
    rast
from {{ ref('int_population_tiles') }}
