select
    maps.*,
    -- A density, or a share of the cell, must be multiplied by the cell's area to give an amount.
    coalesce(weights.kind <> 'extensive', false) as weight_is_per_area
from
    {{ records('population.maps',
        'method text, year integer, level text, weight_id text, mask_id text, exclude_id text,
        is_learned boolean, is_blend boolean'
    ) }} as maps
left join {{ source('raw', 'layers') }} as weights on maps.weight_id = weights.layer_id
