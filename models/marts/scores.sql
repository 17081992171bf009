{{ config(materialized='view') }}

{% set columns = {
    'workflow': 'text', 'model': 'text', 'year': 'integer', 'scope': 'text', 'zone_id': 'text',
    'metric': 'text', 'value': 'float8', 'higher_is_better': 'boolean',
} %}
{% set of_everybody = ecumene_models_at(['**/int_*_metrics.*']) | reject('eq', 'int_group_metrics') | list %}

with of_everybody as (
    {{ ecumene_union_of(of_everybody, columns) }}
),

scores as (
    select
        *,
        null::text as group_name
    from of_everybody
    union all
    {{ ecumene_union_of(['int_group_metrics'], dict(columns, group_name='text')) }}
)

select * from scores
where value is not null
