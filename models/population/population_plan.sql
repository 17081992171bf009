select
    maps.*,
    -- A density, or a share of the cell, must be multiplied by the cell's area to give an amount.
    coalesce(weights.kind <> 'extensive', false) as weight_is_per_area,
    masks.kind = 'year_built' as mask_holds_years,
    excludes.kind = 'year_built' as exclude_holds_years
from
    {{ records('population.maps',
        'method text, year integer, level text, weight_id text, mask_id text, exclude_id text,
        is_learned boolean, is_blend boolean'
    ) }} as maps
left join {{ source('raw', 'layers') }} as weights on maps.weight_id = weights.layer_id
left join {{ source('raw', 'layers') }} as masks on maps.mask_id = masks.layer_id
left join {{ source('raw', 'layers') }} as excludes on maps.exclude_id = excludes.layer_id
