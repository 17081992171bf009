{% macro ecumene_growth_was_open() -%}
    (code & (select at_start_bit from {{ ref('stg_growth_plan') }}) = 0)
{%- endmacro %}


{% macro ecumene_growth_in_reference() -%}
    (code & (select in_reference_bit from {{ ref('stg_growth_plan') }}) > 0)
{%- endmacro %}


{% macro ecumene_growth_probability_pct() -%}
    (code / (select probability_unit from {{ ref('stg_growth_plan') }}))
{%- endmacro %}
