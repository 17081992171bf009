with other_levels as (
    select distinct level from {{ ref('stg_zones') }}
    where level not in (select level from {{ ref('stg_population_maps') }})
)

select
    tiles.method,
    tiles.year,
    levels.level,
    sums.zone_id,
    sum(sums.total::numeric)::float8 as people
from {{ ref('int_population_tiles') }} as tiles
-- As an array the levels are found once, and handed to the workers that share the tiles.
cross join unnest(array(select level from other_levels)) as levels (level)
cross join
    lateral covered_sums(
        tiles.rast, 'study', levels.level, tiles.tile_x, tiles.tile_y, people => true
    ) as sums
where priced_as_work(tiles.rast)
group by tiles.method, tiles.year, levels.level, sums.zone_id
