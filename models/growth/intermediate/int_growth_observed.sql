with training as (
    select * from {{ ref('stg_growth_plan') }}
),

on_built_land as (
    select
        maps.year,
        sums.zone_id,
        sum(sums.people::numeric)::float8 as people
    from {{ ref('stg_growth_maps') }} as maps
    cross join training
    inner join {{ ref('int_tiles_after_population') }} as tiles on maps.layer_id = tiles.layer_id
    -- As a function in FROM, a tile is serialised once for all its zones and years.
    cross join lateral st_asbinary(tiles.rast) as tile (wkb)
    cross join
        lateral (
            select
                built.zone_id,
                (run_stats(tile.wkb, built.cells, null)).sum as people
            from {{ ref('int_growth_cells') }} as built
            where
                (built.tile_x, built.tile_y) = (tiles.tile_x, tiles.tile_y)
                and built.year <= greatest(maps.year, training.first_year)
        ) as sums
    group by maps.year, sums.zone_id
),

-- As shares, because a map from before the training years stands in for the first of them.
shares as (
    select
        census.zone_id,
        greatest(maps.year, training.first_year) as year,
        least(coalesce(built.people / nullif(census.population, 0), 0), 1) as share
    from {{ ref('stg_growth_maps') }} as maps
    cross join training
    inner join {{ ref('stg_census') }} as census
        on training.level = census.level and maps.year = census.year
    left join on_built_land as built on maps.year = built.year and census.zone_id = built.zone_id
),

new_cells as (
    select
        zone_id,
        year,
        sum(count) as cells
    from {{ ref('int_growth_cells') }}
    group by zone_id, year
),

unseen as (
    select zone_id from new_cells
    group by zone_id
    having count(cells) = 0
    union all
    (
        select zone_id from {{ ref('stg_growth_people') }}
        except
        select cover.zone_id from {{ ref('stg_zone_cover') }} as cover
        inner join training using (level)
        where cover.grid_id = 'study'
    )
),

reverted as (
    select
        zone_id,
        year,
        sum(counts.cells) as cells
    from {{ ref('int_growth_extents') }} as extents,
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
        when year = any(training.observed) and zone_id not in (select * from unseen)
            then sum(coalesce(new_cells.cells, 0)) over (partition by zone_id order by year)
    end as built_cells,
    coalesce(reverted.cells, 0) as reverted_cells
from {{ ref('stg_growth_people') }} as people
cross join training
left join shares using (zone_id, year)
left join new_cells using (zone_id, year)
left join reverted using (zone_id, year)
where people.scenario = 'baseline' and year <= training.last_year
