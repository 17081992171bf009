{{ config(materialized='view') }}

select
    'urbanisation' as workflow,
    accuracy.method as model,
    accuracy.year,
    accuracy.level || ': ' || accuracy.degree as scope,
    null::text as zone_id,
    scores.*
from {{ ref('population_accuracy_by_degree') }} as accuracy
{{ ecumene_as_metrics(higher=['r2'], lower=['mae', 'mae_pct', 'rmse'], signed=['bias']) }}
