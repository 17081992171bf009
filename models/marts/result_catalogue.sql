{{ config(materialized='view', meta={'published_as': 'view'}) }}

{% for name in ecumene_results() if name != 'result_catalogue' %}
    {{ 'union all' if not loop.first }}
    select
        '{{ name }}'::text as result,
        -- Less the last sentence, which marks the relation as Ecumene's.
        regexp_replace(obj_description('{{ name }}'::regclass, 'pg_class'), ' [^.]+\.$', '')
        collate "default" as description
    where exists (select 1 from {{ ref(name) }})
{% endfor %}
