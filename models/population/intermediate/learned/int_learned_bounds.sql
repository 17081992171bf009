with departures as (
    select * from {{ ref('int_learned_departures') }}
    where group_name is null
)

select
    method,
    year,
    level,
    zone_id,
    zones.census,
    zones.estimate,
    {{ ecumene_bounds('zones.estimate', 'departures.low', 'departures.high') }},
    case when fits.has_spread then least(round(trees.lower), zones.estimate) end as trees_lower,
    case when fits.has_spread then greatest(round(trees.upper), zones.estimate) end as trees_upper
from {{ ref('zone_estimates') }} as zones
inner join {{ ref('int_learned_fits') }} as fits using (method, year)
left join departures using (method, year, level, zone_id)
left join {{ ref('int_learned_tree_bounds') }} as trees using (method, year, level, zone_id)
