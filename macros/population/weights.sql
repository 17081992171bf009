{% macro ecumene_as_known(tile, role) -%}
    case
        when {{ role }}.is_dated and {{ tile }} is not null then standing({{ tile }}, {{ role }}.year)
        else {{ tile }}
    end
{%- endmacro %}

{% macro ecumene_as_amount(tile, role, areas) -%}
    case
        when not {{ role }}.is_count and {{ tile }} is not null then multiplied({{ tile }}, {{ areas }})
        else {{ tile }}
    end
{%- endmacro %}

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
