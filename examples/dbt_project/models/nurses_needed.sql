select
    zone_id as ward,
    round(estimate) as people,
    ceil(round(estimate) / 500) as nurses
from {{ ref('ecumene', 'zone_population') }}
where level = 'wards'
