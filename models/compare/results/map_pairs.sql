with pairs as (
    select
        map,
        resolution,
        pairing as measure,
        {{ ecumene_power_below('low') }} as map_from,
        {{ ecumene_power_below('reference_low') }} as reference_from,
        sum(cells)::bigint as cells
    from {{ ref('int_compare_bins') }}
    cross join {{ ref('stg_compare_densities') }}
    where pairing in ('density', 'people')
    group by map, resolution, measure, map_from, reference_from
    -- A few cells, picked out by a map's own value, would give the size of their households away.
    having coalesce(round(sum(points)::numeric, 3), 0) not between 0.001 and 9.999
)

select
    pairs.*,
    {{ ecumene_power_above('map_from') }} as map_to,
    {{ ecumene_power_above('reference_from') }} as reference_to
from pairs
cross join {{ ref('stg_compare_densities') }}
