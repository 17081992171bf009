select
    level,
    year
from {{ source('ecumene', 'plan_compare_composite') }}
