with bins as (
    select
        *,
        sum(cells) over upward - cells as cells_before,
        sum(people) over upward - people as people_before,
        sum(cells) over whole as all_cells,
        sum(people) over whole as all_people
    from {{ ref('compare_bins') }}
    where pairing is null
    window whole as (partition by map, resolution), upward as (whole order by low, high)
)

select
    map,
    resolution,
    sum(cells)::bigint as cells,
    sum(km2) as km2,
    sum(people) as total,
    max(highest) as max_density,
    100 * sum(cells * (low < 0.1)::integer) / sum(cells) as empty_pct,
    100 * sum(cells * (high > 1000)::integer) / sum(cells) as urban_pct,
    max({{ pareto_candidate(
        'cells', 'people', 'cells_before', 'people_before', 'all_cells', 'all_people'
    ) }}) as pareto_number
from bins
group by map, resolution
