select
    level,
    zone_id,
    share_on_grid
from {{ source('raw', 'plan_zonal_overhangs') }}
