select
    layer_id,
    level,
    thresholds
from {{ source('ecumene', 'plan_compare_risk') }}
