{{ config(materialized='publish') }}

{% for name in outputs('results') %}
-- depends_on: {{ ref(name) }}
{% endfor %}

{% for name in outputs('ledgers') %}
    {{ 'union all' if not loop.first }}
    select
        '{{ name }}' as ledger,
        to_jsonb(entries) as entry
    from {{ ref(name) }} as entries
    where {{ is_unbalanced() }}
{% endfor %}
