{{ config(materialized='view') }}

select
    zone_id,
    series,
    model,
    form,
    mdape_pct,
    is_chosen,
    fallback
from {{ ref('int_growth_fits') }}
where model is not null
