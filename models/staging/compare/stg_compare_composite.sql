select
    level,
    year
from {{ source('raw', 'plan_compare_composite') }}
