{% macro ecumene_compare_functions() %}
    {{ ecumene_cellwise('grown', ['people'], 'people * factor', 'factor float8') }}
{% endmacro %}
