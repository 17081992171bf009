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
from {{ ref('int_imagery_tiles') }} as tiles
cross join {{ ref('int_imagery_plan') }} as plan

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
from {{ ref('stg_tiles') }} as tiles
cross join {{ ref('int_imagery_plan') }} as plan
where tiles.layer_id = 'imagery.labels'
