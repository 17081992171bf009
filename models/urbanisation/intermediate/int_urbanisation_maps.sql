select
    levels.map,
    null::text as scenario,
    tiles.year,
    'urbanisation' as grid_id,
    'NaN'::real as fill,
    tiles.tile_x,
    tiles.tile_y,
    case when levels.map = 'urbanisation' then tiles.rast else tiles.level1 end as rast
from {{ ref('int_urbanisation_tiles') }} as tiles
cross join (values ('urbanisation'), ('urbanisation_level1')) as levels (map)
