select
    scenario,
    zone_id,
    year,
    class,
    amount,
    unit_m2
from {{ source('ecumene', 'plan_land_use_amounts') }}
