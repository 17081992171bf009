with plan as (
    select * from {{ growth_plan() }}
),

cells as (
    select * from {{ ref('growth_cells') }}
),

on_built_land as (
    select
        maps.year,
        sums.zone_id,
        sum(sums.people::numeric)::float8 as people
    from {{ records('growth.maps', 'layer_id text, year integer') }} as maps
    cross join plan
    inner join {{ ref('tiles_after_population') }} as tiles on maps.layer_id = tiles.layer_id
    cross join lateral (select st_asbinary(tiles.rast) as wkb offset 0) as tile
    cross join
        lateral (
            select
                built.zone_id,
                (gathered_stats(tile.wkb, built.cells, null)).sum as people
            from {{ ref('growth_cells') }} as built
            where
                (built.tile_x, built.tile_y) = (tiles.tile_x, tiles.tile_y)
                and built.year <= greatest(maps.year, plan.first_year)
            offset 0
        ) as sums
    group by maps.year, sums.zone_id
),

-- As shares, because a map from before the training years stands in for the first of them.
shares as (
    select
        census.zone_id,
        greatest(maps.year, plan.first_year) as year,
        least(coalesce(built.people / nullif(census.population, 0), 0), 1) as share
    from {{ records('growth.maps', 'year integer') }} as maps
    cross join plan
    inner join {{ source('raw', 'census') }} as census
        on plan.level = census.level and maps.year = census.year
    left join on_built_land as built on maps.year = built.year and census.zone_id = built.zone_id
),

new_cells as (
    select
        zone_id,
        year,
        sum(count) as cells
    from cells
    group by zone_id, year
),

reverted as (
    select
        zone_id,
        year,
        sum(counts.cells) as cells
    from {{ ref('growth_extents') }} as extents,
        jsonb_to_recordset(extents.reverted) as counts (zone_id text, year integer, cells integer)
    group by zone_id, year
)

select
    zone_id,
    year,
    people.population,
    people.population_source,
    people.population * shares.share as built_population,
    case
        when year = any(plan.observed)
            then sum(coalesce(new_cells.cells, 0)) over (partition by zone_id order by year)
    end as built_cells,
    coalesce(reverted.cells, 0) as reverted_cells
from {{ growth_people() }} as people
cross join plan
left join shares using (zone_id, year)
left join new_cells using (zone_id, year)
left join reverted using (zone_id, year)
where people.scenario = 'baseline' and year <= plan.last_year
