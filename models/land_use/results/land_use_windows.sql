with gaps as (
    select
        *,
        max(gap) filter (where model = 'observed')
            over (partition by year, zone_id, degree, size) as observed_change
    from {{ ref('int_land_use_gaps') }}
),

paired as (
    select
        model,
        year,
        zone_id,
        degree,
        size,
        max(observed_change) filter (where pair = 'change') as observed_change,
        max(gap) filter (where pair = 'change') as simulated_change,
        max(gap) filter (where pair = 'land') as land_gap,
        max(estimate) filter (where pair = 'land') as simulated_cells,
        max(observed) filter (where pair = 'land') as observed_cells,
        max(gap) filter (where pair = 'people') as people_gap,
        max(observed) filter (where pair = 'people') as observed_people
    from gaps
    where model <> 'observed'
    group by model, year, zone_id, degree, size
),

counted as (
    select
        *,
        observed_change - hits as misses,
        simulated_change - hits as false_alarms
    from paired,
        lateral (
            select {{ ecumene_window_hits('observed_change', 'simulated_change', 'land_gap') }} as hits
        ) as shared
)

select
    model,
    year,
    zone_id,
    {{ ecumene_degree_name('degree') }} as degree,
    size,
    hits,
    misses,
    false_alarms,
    {{ ecumene_recall('hits', 'misses') }} as pa,
    {{ ecumene_precision('hits', 'false_alarms') }} as ua,
    {{ ecumene_window_overlap('simulated_cells', 'observed_cells', 'land_gap') }}
    / nullif(observed_cells, 0) as mp,
    {{ ecumene_degree_of_correspondence('people_gap', 'observed_people') }} as doc
from counted
