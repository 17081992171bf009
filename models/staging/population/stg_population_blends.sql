select
    method,
    part,
    share
from {{ source('raw', 'plan_population_blends') }}
