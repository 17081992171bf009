select
    year,
    population_id,
    built_id,
    land_id
from {{ source('raw', 'plan_urbanisation_maps') }}
