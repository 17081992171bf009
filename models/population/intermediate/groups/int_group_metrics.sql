{{ config(materialized='view') }}

with accuracy as (
    select
        method,
        year,
        level,
        group_name,
        {{ ecumene_mae('estimate', 'census') }} as mae,
        {{ ecumene_mae_pct('estimate', 'census') }} as mae_pct,
        {{ ecumene_rmse('estimate', 'census') }} as rmse
    from {{ ref('zone_groups') }}
    where census is not null and (method, year, level, zone_id) in {{ ecumene_scored_zones() }}
    group by method, year, level, group_name
)

select
    'groups' as workflow,
    accuracy.method as model,
    accuracy.year,
    accuracy.level as scope,
    null as zone_id,
    scores.*,
    accuracy.group_name
from accuracy
{{ ecumene_as_metrics(lower=['mae', 'mae_pct', 'rmse']) }}
