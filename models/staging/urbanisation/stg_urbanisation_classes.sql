select
    code,
    class
from {{ source('raw', 'plan_urbanisation_classes') }}
