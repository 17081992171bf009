{{ config(materialized='view', indexes=[{'columns': ['map', 'year', 'tile_x', 'tile_y']}]) }}

with tiles as (
    {{ union_of(
        outputs('maps'), ['map', 'scenario', 'year', 'grid_id', 'fill', 'tile_x', 'tile_y', 'rast']
    ) }}
),

outlines as materialized (
    select
        places.*,
        lonlat_outline(
            st_makeenvelope(
                grids.west + grids.cell_width * grids.tile_size * places.tile_x,
                grids.north - grids.cell_height * least(grids.tile_size * (places.tile_y + 1), grids.height),
                grids.west + grids.cell_width * least(grids.tile_size * (places.tile_x + 1), grids.width),
                grids.north - grids.cell_height * grids.tile_size * places.tile_y
            ),
            grids.srid,
            grids.wkt
        )::geometry (polygon, 4326) as tile_geom
    from (
        select distinct
            grid_id,
            tile_x,
            tile_y
        from tiles
    ) as places
    inner join {{ source('raw', 'grids') }} as grids on places.grid_id = grids.grid_id
)

select
    tiles.*,
    outlines.tile_geom
from tiles
inner join outlines
    on (tiles.grid_id, tiles.tile_x, tiles.tile_y) = (outlines.grid_id, outlines.tile_x, outlines.tile_y)
