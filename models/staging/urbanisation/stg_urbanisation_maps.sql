select
    year,
    population_id,
    built_id,
    land_id
from {{ source('ecumene', 'plan_urbanisation_maps') }}
