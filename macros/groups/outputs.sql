{% macro groups_outputs() %}
    {{ return({}) }}
{% endmacro %}
