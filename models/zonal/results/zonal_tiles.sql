{{ config(materialized='view', indexes=[{'columns': ['layer', 'tile_x', 'tile_y']}]) }}

select
    layers.layer,
    layers.year,
    tiles.tile_x,
    tiles.tile_y,
    tiles.rast
from {{ ref('stg_zonal_layers') }}
inner join {{ ref('stg_layers') }} as layers using (layer_id)
inner join {{ ref('int_tiles_after_population') }} as tiles using (layer_id)
