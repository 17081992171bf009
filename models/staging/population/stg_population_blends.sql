select
    method,
    part,
    share
from {{ source('ecumene', 'plan_population_blends') }}
