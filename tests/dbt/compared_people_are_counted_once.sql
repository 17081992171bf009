-- The sums, the histograms and the pairs go through the cells separately, and must agree.
with pairs as (
    select
        map,
        resolution,
        sum(cells) as cells
    from {{ ref('int_compare_bins') }}
    where pairing = 'density'
    group by map, resolution
)

select
    map,
    resolution
from {{ ref('map_accuracy') }} as accuracy
left join {{ ref('map_summary') }} as summary using (map, resolution)
left join pairs using (map, resolution)
where
    accuracy.zone_id is null
    and not coalesce(
        accuracy.cells <= summary.cells
        and summary.cells = pairs.cells
        and abs(accuracy.people - summary.total) <= 1e-9 * accuracy.people,
        false
    )
