{% macro ecumene_bounds(estimate, low, high) -%}
    {% set is_uncertain = high ~ ' - ' ~ low ~ ' > 1e-5 * ' ~ estimate %}
    least(case when {{ is_uncertain }} then greatest(floor({{ estimate }} + {{ low }}), 0) end, {{ estimate }}) as lower,
    greatest(case when {{ is_uncertain }} then ceil({{ estimate }} + {{ high }}) end, {{ estimate }}) as upper
{%- endmacro %}
