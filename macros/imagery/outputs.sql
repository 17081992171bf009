{% macro imagery_outputs() %}
    {{ return({}) }}
{% endmacro %}
