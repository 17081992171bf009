select
    layer_id,
    level,
    thresholds
from {{ source('raw', 'plan_compare_risk') }}
