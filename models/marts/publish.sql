{{ config(materialized='ecumene_publish') }}

{% for name in ecumene_results() %}
-- depends_on: {{ ref(name) }}
{% endfor %}

{% for name in ecumene_models_at(['*/results/**/*_ledger.sql']) %}
    {{ 'union all' if not loop.first }}
    select
        '{{ name }}' as ledger,
        to_jsonb(entries) as entry
    from {{ ref(name) }} as entries
    where {{ ecumene_is_unbalanced() }}
{% endfor %}
