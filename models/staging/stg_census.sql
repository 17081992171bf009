select
    level,
    zone_id,
    year,
    population
from {{ source('ecumene', 'census') }}
