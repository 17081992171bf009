select
    scenario,
    zone_id,
    year,
    population,
    population_source
from {{ source('raw', 'plan_growth_people') }}
