{{ config(materialized='view') }}

select
    model,
    cells,
    r2,
    rmse_pct,
    bias_pct,
    coalesce(is_chosen, false) as is_chosen
from {{ ref('imagery_stratum_accuracy') }}
left join {{ ref('imagery_networks') }} using (model)
where stratum = 'all'
