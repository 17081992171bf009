select
    class,
    class_name,
    codes,
    is_fixed
from {{ source('raw', 'plan_land_use_classes') }}
