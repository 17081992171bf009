{{ config(materialized='view') }}

with plan as (
    select * from {{ ref('stg_industrial_plan') }}
),

scores as (
    select
        accuracy.design as model,
        null::integer as year,
        case when accuracy.area is not null then plan.areas end as scope,
        accuracy.area as zone_id,
        scores.*
    from {{ ref('industrial_accuracy') }} as accuracy
    cross join plan
    {{ ecumene_as_metrics(higher=[
        'overall_accuracy', 'kappa', 'producers_industrial', 'users_industrial',
        'producers_non_industrial', 'users_non_industrial',
    ]) }}

    union all

    select
        'map' as model,
        null as year,
        case when shares.area is not null then plan.areas end as scope,
        shares.area as zone_id,
        scores.*
    from {{ ref('industrial_shares') }} as shares
    cross join plan
    {{ ecumene_as_metrics(higher=['correlation', 'share_correlation'], signed=['difference_pct']) }}

    union all

    select
        'map' as model,
        zones.year,
        zones.level as scope,
        zones.zone_id,
        scores.*
    from {{ ref('industrial_zones') }} as zones
    {{ ecumene_as_metrics(signed=['industrial_pct']) }}
)

select
    'industrial' as workflow,
    *
from scores
