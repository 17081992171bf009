{# The records of python/ecumene/land_use/plan.py. #}

{% macro land_use_plan() -%}
    {{ records('land_use.plan', 'level text, residential integer, window_decay float8') }}
{%- endmacro %}


{% macro land_use_step_plan() -%}
    {{ records(
        'land_use.steps',
        'scenario text, start integer, year integer, level text, demand_is_observed boolean, '
        ~ 'is_scored boolean'
    ) }}
{%- endmacro %}


{% macro land_use_sources() -%}
    {{ records(
        'land_use.sources', 'model text, part text, year integer, layer_id text, layer_year integer'
    ) }}
{%- endmacro %}


{# The pixel categories, in the order of their codes from 1. #}
{% macro pixel_categories() %}
    {{ return(['m1', 'm2', 'h1', 'h2', 'f1', 'f2', 'p', 'r']) }}
{% endmacro %}


