select
    scenario,
    zone_id,
    year,
    class,
    amount,
    unit_m2
from {{ source('raw', 'plan_land_use_amounts') }}
