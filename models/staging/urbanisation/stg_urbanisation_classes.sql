select
    code,
    class
from {{ source('ecumene', 'plan_urbanisation_classes') }}
