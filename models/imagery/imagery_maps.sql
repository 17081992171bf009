{{ config(materialized='view') }}

select
    'built_fraction' as map,
    null::text as scenario,
    tiles.year,
    plan.grid_id,
    'NaN'::real as fill,
    tiles.tile_x,
    tiles.tile_y,
    tiles.rast
from {{ ref('imagery_tiles') }} as tiles
cross join {{ ref('imagery_plan') }} as plan

union all

select
    'built_fraction_labels' as map,
    null::text as scenario,
    plan.year,
    plan.grid_id,
    'NaN'::real as fill,
    tiles.tile_x,
    tiles.tile_y,
    tiles.rast
from {{ source('raw', 'tiles') }} as tiles
cross join {{ ref('imagery_plan') }} as plan
where tiles.layer_id = 'imagery.labels'
