{% macro industrial_outputs() %}
    {{ return({}) }}
{% endmacro %}
