{# dbt calls these two by name, for this package's nodes alone. #}

{% macro ref() %}
    {% set relation = builtins.ref('ecumene', varargs[-1], **kwargs) %}
    {% if execute and relation.schema %}
        {{ return(relation.replace_path(schema=adapter.study_schemas().work)) }}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}


{% macro generate_schema_name(custom_schema_name, node) %}
    {{ return('ecumene__unbound') }}
{% endmacro %}
