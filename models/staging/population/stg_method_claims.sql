select
    method,
    is_named,
    is_auto
from {{ source('raw', 'plan_method_claims') }}
