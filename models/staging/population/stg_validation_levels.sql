select
    position,
    level
from {{ source('ecumene', 'plan_validation_levels') }}
