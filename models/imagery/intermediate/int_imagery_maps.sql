{{ config(materialized='view') }}

select
    tiles.map,
    null::text as scenario,
    tiles.year,
    plan.grid_id,
    'NaN'::real as fill,
    tiles.tile_x,
    tiles.tile_y,
    tiles.rast
from {{ ref('int_imagery_tiles') }} as tiles
cross join {{ ref('int_imagery_plan') }} as plan
