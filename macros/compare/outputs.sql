{% macro compare_outputs() %}
    {{ return({}) }}
{% endmacro %}
