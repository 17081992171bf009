with counts as (
    select * from {{ ref('stg_group_counts') }}
    where level in (select level from {{ ref('stg_population_maps') }})
)

select
    totals.method,
    year,
    counts.group_name,
    counts.level,
    zone_id,
    counts.census,
    -- The total's map already holds any other fallback, but a point shares its cell with others.
    case when totals.fallback = 'point' then totals.fallback end as fallback,
    coalesce(counts.census / nullif(totals.census, 0), 0) as factor
from counts
inner join {{ ref('population_ledger') }} as totals using (year, zone_id)
