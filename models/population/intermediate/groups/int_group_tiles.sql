{% set weights %}
    (
        select
            method, year, group_name, level, tile_x, tile_y,
            without_points(rast, point_cells, point_shares) as rast,
            null::raster as unmasked
        from {{ ref('int_population_tiles') }}
        cross join (select distinct group_name from {{ ref('int_group_factors') }}) as names
    )
{% endset %}

{{ ecumene_placed_tiles(ref('int_group_factors'), weights, ['method', 'year', 'group_name']) }}
