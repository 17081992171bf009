select
    position,
    level
from {{ source('raw', 'plan_validation_levels') }}
