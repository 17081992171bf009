select threshold
from {{ source('ecumene', 'plan_compare_thresholds') }}
