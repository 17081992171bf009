select
    level,
    zone_id,
    year,
    group_name,
    census,
    is_projected
from {{ source('raw', 'plan_group_counts') }}
