{{ config(materialized='view') }}

with accuracy as (
    select
        method,
        year,
        level,
        group_name,
        {{ mae('estimate', 'census') }} as mae,
        {{ mae_pct('estimate', 'census') }} as mae_pct,
        {{ rmse('estimate', 'census') }} as rmse
    from {{ ref('zone_groups') }}
    where census is not null and (method, year, level, zone_id) in {{ scored_zones() }}
    group by method, year, level, group_name
)

select
    'groups' as workflow,
    accuracy.method as model,
    accuracy.year,
    accuracy.level || ': ' || accuracy.group_name as scope,
    null as zone_id,
    scores.*
from accuracy
{{ as_metrics(lower=['mae', 'mae_pct', 'rmse']) }}
