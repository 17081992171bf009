select
    overlays.reference,
    overlays.year,
    counts.zone_id,
    counts.value::integer as code,
    sum(counts.cells) as cells
from {{ ref('growth_overlays') }} as overlays
cross join {{ ref('stg_growth_plan') }} as plan
cross join
    lateral zone_value_counts(overlays.rast, plan.level, overlays.tile_x, overlays.tile_y) as counts
where counts.value > 0
group by overlays.reference, overlays.year, counts.zone_id, counts.value
