select
    level,
    observed,
    first_year,
    last_year,
    covariates,
    hindsight,
    at_start_bit,
    in_reference_bit,
    probability_unit
from {{ source('ecumene', 'plan_growth_plan') }}
