select level
from {{ source('raw', 'plan_zonal_levels') }}
