{% macro urbanisation_outputs() %}
    {{ return({}) }}
{% endmacro %}
