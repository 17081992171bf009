select
    position,
    method,
    year,
    level,
    has_weight,
    is_learned,
    is_blend
from {{ source('raw', 'plan_population_maps') }}
