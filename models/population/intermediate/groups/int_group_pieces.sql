with in_tiles as materialized (
    -- depends_on: {{ ref('group_runs') }}
    select
        method,
        year,
        people_by_source(rast, level, tile_x, tile_y) as sums
    from {{ ref('int_population_tiles') }}
    where priced_as_work(rast)
),

points as (
    select * from {{ ref('group_parts') }}
    where cell is not null
),

covers as (
    select * from {{ ref('stg_zone_cover') }}
    inner join (select distinct tile_x, tile_y from points) as places using (tile_x, tile_y) -- noqa: LT09
    where grid_id in ('study', 'study:reach') and level not in (select level from {{ ref('stg_population_maps') }})
),

covered_cells as (
    select
        covers.grid_id,
        covers.level,
        covers.zone_id,
        covers.tile_x,
        covers.tile_y,
        cells.*
    from covers, lateral (
        select * from unnest(covers.edge_cells, covers.people_shares)
        union all
        select
            generate_series(start, start + length - 1) as cell,
            1 as share
        from unnest(covers.starts, covers.lengths) as runs (start, length)
    ) as cells (cell, share)
),

pieces as (
    select
        method,
        year,
        (sums).*  -- noqa: AL03
    from in_tiles
    union all
    select
        points.method,
        points.year,
        covered_cells.grid_id,
        covered_cells.level,
        covered_cells.zone_id,
        points.zone_id as source_id,
        points.people * covered_cells.share as people
    from points
    inner join covered_cells using (tile_x, tile_y, cell)
)

select
    method,
    year,
    grid_id,
    level,
    zone_id,
    source_id,
    sum(people::numeric)::float8 as people
from pieces
group by method, year, grid_id, level, zone_id, source_id
