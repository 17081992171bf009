{% macro land_use_outputs() %}
    {{ return({}) }}
{% endmacro %}
