{% macro growth_outputs() %}
    {{ return({}) }}
{% endmacro %}
