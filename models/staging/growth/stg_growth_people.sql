select
    scenario,
    zone_id,
    year,
    population,
    population_source
from {{ source('ecumene', 'plan_growth_people') }}
