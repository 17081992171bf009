{{ config(materialized='view') }}

with scores as (
    {{ union_of(
        outputs('metrics'),
        ['workflow', 'model', 'year', 'scope', 'zone_id', 'metric', 'value', 'higher_is_better']
    ) }}
)

select * from scores
where value is not null
