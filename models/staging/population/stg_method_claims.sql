select
    method,
    is_named,
    is_auto
from {{ source('ecumene', 'plan_method_claims') }}
