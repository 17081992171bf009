{{ config(materialized='view') }}

with tiles as (
    select
        year,
        tile_x,
        tile_y,
        rast
    from {{ ref('composite_weights') }}
    where level is null
    union all
    select
        year,
        tile_x,
        tile_y,
        rast
    from {{ ref('composite_tiles') }}
)

select
    'composite' as map,
    'compare.composite' as layer_id,
    null::text as scenario,
    'study' as grid_id,
    0::real as fill,
    *
from tiles
