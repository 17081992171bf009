{{ config(materialized='view') }}

select
    model,
    fine.cells,
    fine.r2,
    fine.rmse_pct,
    fine.bias_pct,
    coalesce(networks.is_chosen, false) as is_chosen,
    coalesce(coarse.cells, 0) as cells_100m,
    coarse.r2 as r2_100m,
    coarse.rmse_pct as rmse_100m_pct
from {{ ref('imagery_stratum_accuracy') }} as fine
left join {{ ref('imagery_networks') }} as networks using (model)
left join {{ ref('int_imagery_coarse_accuracy') }} as coarse using (model)
where fine.stratum = 'all'
