select level
from {{ source('ecumene', 'plan_urbanisation_levels') }}
