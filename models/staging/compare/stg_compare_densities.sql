select
    empty_below,
    urban_above,
    class_breaks,
    ratio,
    lowest_power
from {{ source('ecumene', 'plan_compare_densities') }}
