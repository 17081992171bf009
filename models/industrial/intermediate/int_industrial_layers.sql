{{ config(materialized='view') }}

select
    layers.layer_id,
    tiles.tile_x,
    tiles.tile_y,
    case when layers.layer = 'industrial' then tiles.rast else tiles.votes end as rast
from {{ ref('int_industrial_tiles') }} as tiles
inner join {{ ref('stg_layers') }} as layers on coalesce(tiles.year, 0) = coalesce(layers.year, 0)
where layers.origin = 'output' and layers.layer in ('industrial', 'industrial_probability')
