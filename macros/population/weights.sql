{% macro ecumene_scored_zones() -%}
    (select method, year, level, zone_id from {{ ref('int_validation_zones') }})
{%- endmacro %}


{% macro ecumene_own_weights() -%}
    select method, year, level, tile_x, tile_y, rast, unmasked
    from {{ ref('int_plain_weights') }}
    where not is_learned
    union all
    select method, year, level, tile_x, tile_y, rast, unmasked from {{ ref('int_learned_weights') }}
{%- endmacro %}
