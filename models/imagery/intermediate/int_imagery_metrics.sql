{{ config(materialized='view') }}

select
    'imagery' as workflow,
    accuracy.model,
    plan.year,
    accuracy.stratum as scope,
    null as zone_id,
    scores.*
from {{ ref('imagery_stratum_accuracy') }} as accuracy
cross join {{ ref('int_imagery_plan') }} as plan
{{ ecumene_as_metrics(higher=['r2'], lower=['rmse_pct'], signed=['bias_pct']) }}
