with pairs as (
    select
        map,
        resolution,
        pairing as measure,
        {{ power_below('low') }} as map_from,
        {{ power_below('reference_low') }} as reference_from,
        sum(cells)::bigint as cells
    from {{ ref('compare_bins') }}
    where pairing in ('density', 'people')
    group by map, resolution, measure, map_from, reference_from
)

select
    *,
    {{ power_above('map_from') }} as map_to,
    {{ power_above('reference_from') }} as reference_to
from pairs
