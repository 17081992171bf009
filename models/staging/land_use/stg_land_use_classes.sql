select
    class,
    class_name,
    codes,
    is_fixed
from {{ source('ecumene', 'plan_land_use_classes') }}
