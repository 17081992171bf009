with rescaled as (
    {{ ecumene_placed_tiles(ref('int_composite_factors'), ref('int_composite_weights'), ['year']) }}
),

unscaled as (
    select
        year,
        tile_x,
        tile_y,
        rast
    from {{ ref('int_composite_weights') }}
    where level is null
)

select
    'composite' as map,
    'compare.composite' as layer_id,
    null::text as scenario,
    'study' as grid_id,
    0::real as fill,
    coalesce(rescaled.year, unscaled.year) as year,
    coalesce(rescaled.rast, unscaled.rast) as rast,
    tile_x,
    tile_y,
    rescaled.level,
    rescaled.point_zones,
    rescaled.point_cells,
    rescaled.point_shares
from rescaled
full join unscaled using (tile_x, tile_y) -- one of the two is empty
