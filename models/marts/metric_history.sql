{{ config(materialized='view', meta={'published_as': 'log'}) }}

-- Publishing adds each run's rows.
select
    null::integer as run_id,
    null::timestamptz as published_at,
    workflow,
    model,
    year,
    scope,
    group_name,
    metric,
    value,
    higher_is_better
from {{ ref('scores') }}
where false
