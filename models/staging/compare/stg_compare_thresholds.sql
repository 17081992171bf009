select threshold
from {{ source('raw', 'plan_compare_thresholds') }}
