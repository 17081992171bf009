select
    level,
    zone_id,
    year,
    population
from {{ source('raw', 'census') }}
