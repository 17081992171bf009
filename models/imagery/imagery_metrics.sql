{{ config(materialized='view') }}

select
    'imagery' as workflow,
    accuracy.model,
    plan.year,
    accuracy.stratum as scope,
    null as zone_id,
    scores.*
from {{ ref('imagery_stratum_accuracy') }} as accuracy
cross join {{ ref('imagery_plan') }} as plan
{{ as_metrics(higher=['r2'], lower=['rmse_pct'], signed=['bias_pct']) }}
