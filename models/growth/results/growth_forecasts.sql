{{ config(materialized='view') }}

select
    zone_id,
    series,
    year,
    value,
    lower,
    upper
from {{ ref('int_growth_series') }}
where series not in ('built_share', 'built_cells')  -- which `growth_demand` shows
