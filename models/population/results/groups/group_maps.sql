{{ config(
    materialized='view',
    indexes=[{'columns': ['method', 'year', 'group_name', 'tile_x', 'tile_y']}]
) }}

select
    method,
    year,
    group_name,
    tile_x,
    tile_y,
    rast
from {{ ref('int_group_tiles') }}
