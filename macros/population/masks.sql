{# How each map reads its `weight`, `mask` and `exclude`. #}
{% macro population_roles() -%}
    {{ records(
        'population.roles',
        'method text, year integer, role text, layer_id text, is_count boolean, is_share boolean,
        is_dated boolean, has_gaps boolean, absent_is_unknown boolean, unknown_id text'
    ) }}
{%- endmacro %}

{# A layer's tile in a map's year. Land that was built later is open land. #}
{% macro as_known(tile, role) -%}
    case
        when {{ role }}.is_dated and {{ tile }} is not null then standing({{ tile }}, {{ role }}.year)
        else {{ tile }}
    end
{%- endmacro %}

{# A weight's tile as an amount: a density, or a share of the cell, is multiplied by cell area. #}
{% macro as_amount(tile, role, areas) -%}
    case
        when not {{ role }}.is_count and {{ tile }} is not null then multiplied({{ tile }}, {{ areas }})
        else {{ tile }}
    end
{%- endmacro %}

{% macro mask_functions() %}
    {{ cellwise('standing', ['built'], 'case when built > by_year then 0 else built end', 'by_year integer') }}
    {{ cellwise('unknown_shares', ['area', 'layer', 'part'], 'case when layer is null then 1 else coalesce(part, 0) end') }}
    {{ cellwise('either', ['a', 'b'], 'greatest(a, b)') }}
    {{ cellwise(
        'topped_up',
        ['area', 'known', 'guessed'],
        '(coalesce(known, 0) + coalesce(guessed, 0)) / case when as_share then area else 1 end',
        'as_share boolean'
    ) }}
{% endmacro %}

{# The zones on which each map is scored. #}
{% macro scored_zones() -%}
    (select method, year, level, zone_id from {{ ref('validation_zones') }})
{%- endmacro %}
