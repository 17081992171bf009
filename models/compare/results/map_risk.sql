{{ config(materialized='view') }}

select
    map,
    zone_id,
    coalesce(sum(people) filter (where lowest is not null), 0) as people,
    coalesce(sum(people) filter (where lowest is null), 0) as people_without_data,
    sum(burden) / sum(people) filter (where lowest is not null) as mean_risk
from {{ ref('int_compare_risk_bins') }}
group by map, zone_id
