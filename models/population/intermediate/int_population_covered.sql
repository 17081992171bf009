with other_levels as (
    select distinct level from {{ ref('stg_zones') }}
    except
    select level from {{ ref('stg_population_maps') }}
)

select
    tiles.method,
    tiles.year,
    other_levels.level,
    sums.zone_id,
    sum(sums.total::numeric)::float8 as people
from {{ ref('int_population_tiles') }} as tiles
cross join other_levels
cross join
    lateral covered_sums(
        tiles.rast, 'study', other_levels.level, tiles.tile_x, tiles.tile_y, people => true
    ) as sums
group by tiles.method, tiles.year, other_levels.level, sums.zone_id
