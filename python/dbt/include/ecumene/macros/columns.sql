{# The information schema calls PostGIS types and arrays USER-DEFINED, which no fixture can cast to. #}
{% macro ecumene__get_columns_in_relation(relation) %}
    {% if not adapter.is_building_ecumene() %}
        {{ return(postgres__get_columns_in_relation(relation)) }}
    {% endif %}
    {% call statement('get_columns_in_relation', fetch_result=true) %}
        select attname, format_type(atttypid, atttypmod)
        from pg_attribute
        where
            attrelid = to_regclass('{{ relation.include(database=false) }}')
            and attnum > 0
            and not attisdropped
        order by attnum
    {% endcall %}
    {{ return(sql_convert_columns_in_relation(load_result('get_columns_in_relation').table)) }}
{% endmacro %}
