select level
from {{ source('raw', 'plan_urbanisation_levels') }}
