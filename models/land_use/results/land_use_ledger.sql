with placed as (
    select
        scenario,
        year,
        sums.zone_id,
        sum(sums.total) as people
    from {{ ref('int_land_use_steps') }}
    cross join {{ ref('stg_land_use_plan') }}
    cross join lateral zone_sums(rast, 'study', level, tile_x, tile_y) as sums
    where model = 'simulation' and part = 'people'
    group by 1, 2, 3
)

select
    scenario,
    year,
    zone_id,
    targets.amount as census,
    coalesce(placed.people, 0) as placed
from {{ ref('int_land_use_targets') }} as targets
left join placed using (scenario, year, zone_id)
where targets.class = 0
