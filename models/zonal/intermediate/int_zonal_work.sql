{{ config(materialized='view') }}

with people as not materialized (
    {{ ecumene_union_of(['int_population_tiles'], {
        'method': 'text', 'year': 'integer', 'tile_x': 'integer', 'tile_y': 'integer', 'rast': 'raster',
    }) }}
)

select
    layers.*,
    areas.tile_x,
    areas.tile_y,
    tiles.rast,
    areas.rast as area_tile,
    areas.even_area,
    people.rast as people_tile,
    array(select level from {{ ref('stg_zonal_levels') }}) as levels
from {{ ref('zonal_cell_areas') }} as areas
cross join {{ ref('zonal_layers') }} as layers
left join {{ ref('zonal_tiles') }} as tiles
    on
        (layers.layer, areas.tile_x, areas.tile_y) = (tiles.layer, tiles.tile_x, tiles.tile_y)
        and layers.year is not distinct from tiles.year
left join people
    on
        (layers.people_method, layers.people_year, areas.tile_x, areas.tile_y)
        = (people.method, people.year, people.tile_x, people.tile_y)
