select
    trial ->> 0 as setting,
    trial ->> 1 as choice,
    (trial ->> 2)::integer as from_year,
    (trial ->> 3)::integer as to_year,
    (trial ->> 4)::integer as new_cells,
    (trial ->> 5)::integer as hits,
    (trial ->> 6)::boolean as is_chosen,
    trial ->> 7 as held_out
from {{ ref('int_land_use_transitions') }}, jsonb_array_elements(trials) as trial
