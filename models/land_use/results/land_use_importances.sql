select
    found ->> 0 as term,
    (found ->> 1)::float8 as importance
from {{ ref('int_land_use_transitions') }}, jsonb_array_elements(importances) as found
