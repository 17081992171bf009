select
    method,
    year,
    entries.group_name,
    zone_id,
    entries.census,
    entries.placed,
    totals.fallback
from (
    {{ ledger(ref('group_factors'), ref('group_tiles'), ['method', 'year', 'group_name']) }}
) as entries
left join {{ ref('population_ledger') }} as totals using (method, year, zone_id)
