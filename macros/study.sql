{# A raw table by name, for the body of a SQL function. Models use `source`. #}
{% macro raw(table) -%}
    "{{ target.schema[:-6] }}__raw".{{ table }}
{%- endmacro %}


{# The rows that a workflow stored with `Loader.add_records`, with their `position` from 0. #}
{% macro records(name, columns) -%}
    (
        select records.position, record.*
        from {{ source('raw', 'records') }} as records,
            jsonb_to_record(records.record) as record ({{ columns }})
        where records.name = '{{ name }}'
    )
{%- endmacro %}
