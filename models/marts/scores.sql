{{ config(materialized='view') }}

with scores as (
    {{ ecumene_union_of(ecumene_models_at(['**/int_*_metrics.*']), {
        'workflow': 'text', 'model': 'text', 'year': 'integer', 'scope': 'text', 'zone_id': 'text',
        'metric': 'text', 'value': 'float8', 'higher_is_better': 'boolean',
    }) }}
)

select * from scores
where value is not null
