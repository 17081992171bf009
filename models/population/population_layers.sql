{{ config(materialized='view') }}

select
    layers.layer_id,
    tiles.tile_x,
    tiles.tile_y,
    tiles.rast
from {{ ref('population_tiles') }} as tiles
inner join {{ source('raw', 'layers') }} as layers
    on tiles.method = layers.layer and tiles.year = layers.year
where layers.origin = 'method'
