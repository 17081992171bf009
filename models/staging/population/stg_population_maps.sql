select
    position,
    method,
    year,
    level,
    has_weight,
    is_learned,
    is_blend,
    is_masked,
    is_prepared,
    census_year,
    case when year = census_year then 'census' else 'projected' end as basis
from {{ source('ecumene', 'plan_population_maps') }}
