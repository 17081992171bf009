select
    method,
    year,
    role,
    layer_id,
    is_count,
    is_share,
    is_dated,
    has_gaps,
    absent_is_unknown,
    unknown_id
from {{ source('ecumene', 'plan_population_roles') }}
