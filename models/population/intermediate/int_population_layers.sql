{{ config(materialized='view') }}

select
    layers.layer_id,
    tiles.tile_x,
    tiles.tile_y,
    tiles.rast
from {{ ref('int_population_tiles') }} as tiles
inner join {{ ref('stg_layers') }} as layers
    on tiles.method = layers.layer and tiles.year = layers.year
where layers.origin = 'method'
