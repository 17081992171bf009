{{ config(materialized='view') }}

with accuracy as (
    select
        model,
        stratum as scope,
        r2,
        rmse_pct,
        bias_pct
    from {{ ref('imagery_stratum_accuracy') }}

    union all

    select
        model,
        '100m' as scope,
        r2,
        rmse_pct,
        bias_pct
    from {{ ref('int_imagery_coarse_accuracy') }}
)

select
    'imagery' as workflow,
    accuracy.model,
    plan.year,
    accuracy.scope,
    null as zone_id,
    scores.*
from accuracy
cross join {{ ref('int_imagery_plan') }} as plan
{{ ecumene_as_metrics(higher=['r2'], lower=['rmse_pct'], signed=['bias_pct']) }}
