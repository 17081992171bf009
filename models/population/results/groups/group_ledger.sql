{% set keys = ['method', 'year', 'group_name'] %}

select
    method,
    year,
    entries.group_name,
    zone_id,
    entries.census,
    entries.placed,
    totals.fallback,
    totals.basis
from (
    {{ ecumene_ledger(ref('int_group_factors'), ecumene_due(ref('int_group_tiles')), keys) }}
) as entries
left join {{ ref('population_ledger') }} as totals using (method, year, zone_id)
