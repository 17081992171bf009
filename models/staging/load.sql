{{ config(materialized='ecumene_load') }}

{% for name in var('ecumene_inputs', []) %}
    -- depends_on: {{ builtins.ref(name) }} -- noqa: TMP
{% endfor %}

select 1
