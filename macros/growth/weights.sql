{% macro ecumene_growth_weights() -%}
    (
        select scenario, year, level, tile_x, tile_y, rast, null::raster as unmasked
        from {{ ref('int_growth_tiles') }} cross join {{ ref('stg_growth_plan') }}
        where map = 'weights'
    )
{%- endmacro %}
