select level
from {{ source('ecumene', 'plan_zonal_levels') }}
