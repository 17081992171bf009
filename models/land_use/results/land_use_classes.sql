select
    class,
    class_name,
    codes,
    is_fixed
from {{ ref('stg_land_use_classes') }}
