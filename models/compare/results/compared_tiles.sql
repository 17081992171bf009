{{ config(indexes=[{'columns': ['map', 'tile_x', 'tile_y']}]) }}

{% set columns = 'layer_id, tile_x, tile_y, rast' %}

with maps as (
    select *
    from {{ ref('stg_compare_maps') }}
    where origin <> 'reference' -- which would show where households are
),

tiles as not materialized (
    select {{ columns }}, true as is_summed from {{ ref('int_compare_blocks') }}
    union all
    select {{ columns }}, false as is_summed from {{ ref('int_tiles_after_population') }}
    union all
    select {{ columns }}, false as is_summed from {{ ref('int_composite_maps') }}
)

select
    maps.map,
    maps.block_grid_id as grid_id,
    tiles.tile_x,
    tiles.tile_y,
    case
        when maps.growth_factor = 1 then tiles.rast
        else grown(tiles.rast, maps.growth_factor)
    end as rast
from maps
inner join tiles on maps.layer_id = tiles.layer_id and (maps.step > 1) = tiles.is_summed
