select
    method,
    year,
    role,
    layer_id,
    has_gaps,
    covariate
from {{ source('ecumene', 'plan_population_roles') }}
