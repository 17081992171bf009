with bins as (
    select
        *,
        sum(cells) over upward - cells as cells_before,
        sum(people) over upward - people as people_before,
        sum(cells) over whole as all_cells,
        sum(people) over whole as all_people
    from {{ ref('int_compare_bins') }}
    where coalesce(pairing, 'cells') = 'cells'
    window whole as (partition by map, resolution, pairing), upward as (whole order by low, high)
),

summaries as (
    select
        map,
        resolution,
        pairing,
        sum(cells)::bigint as cells,
        sum(km2) as km2,
        sum(people) as total,
        max(highest) as max_density,
        100 * sum(cells * (low < empty_below)::integer) / sum(cells) as empty_pct,
        100 * sum(cells * (high > urban_above)::integer) / sum(cells) as urban_pct,
        max({{ ecumene_pareto_candidate(
            'cells', 'people', 'cells_before', 'people_before', 'all_cells', 'all_people'
        ) }}) as pareto_number
    from bins
    cross join {{ ref('stg_compare_densities') }}
    group by map, resolution, pairing
)

select
    map,
    resolution,
    smoothed.cells,
    smoothed.km2,
    smoothed.total,
    smoothed.max_density,
    own.empty_pct,
    smoothed.urban_pct,
    own.pareto_number,
    smoothed.empty_pct as smoothed_empty_pct,
    smoothed.pareto_number as smoothed_pareto_number
from summaries as smoothed
inner join summaries as own using (map, resolution)
where smoothed.pairing is null and own.pairing = 'cells'
