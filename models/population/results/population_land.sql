{{ config(materialized='view', indexes=[{'columns': ['tile_x', 'tile_y']}]) }}

select
    tile_x,
    tile_y,
    st_multi(st_collectionextract(outline, 3))::geometry (multipolygon) as outline
from {{ ref('stg_land') }}
where grid_id = 'study'
