-- Every tile of every map sits where its grid says, so that tiles may be joined by number.
select
    maps.map,
    maps.tile_x,
    maps.tile_y
from {{ ref('maps') }} as maps
inner join {{ ref('grids') }} as grids using (grid_id)
cross join lateral st_metadata(maps.rast) as tile
where
    tile.srid <> grids.srid
    or tile.width <> grids.tile_size
    or abs((tile.upperleftx - grids.west) / grids.cell_width - maps.tile_x * tile.width) > 1e-6
    or abs((grids.north - tile.upperlefty) / grids.cell_height - maps.tile_y * tile.height) > 1e-6
