{% macro compare_functions() %}
    {{ cellwise('grown', ['people'], 'people * factor', 'factor float8') }}
{% endmacro %}
