{{ config(materialized='view') }}

select
    'industrial' as map,
    null::text as scenario,
    year,
    'study' as grid_id,
    0::real as fill,
    tile_x,
    tile_y,
    rast
from {{ ref('int_industrial_tiles') }}

union all

select
    'industrial_probability' as map,
    null::text as scenario,
    year,
    'study' as grid_id,
    'NaN'::real as fill,
    tile_x,
    tile_y,
    votes as rast
from {{ ref('int_industrial_tiles') }}

union all

select
    'industrial_agreement' as map,
    null::text as scenario,
    year,
    'study' as grid_id,
    0::real as fill,
    tile_x,
    tile_y,
    outcome as rast
from {{ ref('int_industrial_tiles') }}
where outcome is not null
