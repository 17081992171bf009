with tiles as (
    select
        tiles.tile_x,
        tiles.tile_y,
        tiles.outcome,
        plan.areas
    from {{ ref('int_industrial_tiles') }} as tiles
    cross join {{ ref('stg_industrial_plan') }} as plan
    where tiles.outcome is not null
),

pieces as (
    select
        null as area,
        outcome as cells
    from tiles
    where areas is null
    union all
    select
        runs.zone_id,
        extract_runs(st_asbinary(tiles.outcome), runs.starts, runs.lengths) as cells
    from tiles
    inner join {{ ref('stg_zone_runs') }} as runs
        on tiles.areas = runs.level and tiles.tile_x = runs.tile_x and tiles.tile_y = runs.tile_y
    where runs.grid_id = 'study' and runs.zone_id is not null
)

select
    pieces.area,
    sum(counts.count * (plan.outcomes[counts.value] = 'rejection')::integer)::float8 as rejections,
    sum(counts.count * (plan.outcomes[counts.value] = 'false_alarm')::integer)::float8 as false_alarms,
    sum(counts.count * (plan.outcomes[counts.value] = 'miss')::integer)::float8 as misses,
    sum(counts.count * (plan.outcomes[counts.value] = 'hit')::integer)::float8 as hits
from pieces
cross join {{ ref('stg_industrial_plan') }} as plan
cross join lateral st_valuecount(pieces.cells, 1, false) as counts
where counts.value > 0
group by pieces.area
