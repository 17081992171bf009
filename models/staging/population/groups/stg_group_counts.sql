select
    level,
    zone_id,
    year,
    group_name,
    census
from {{ source('raw', 'plan_group_counts') }}
