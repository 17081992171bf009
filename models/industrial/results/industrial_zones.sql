{{ config(indexes=[{'columns': ['level', 'zone_id']}]) }}

with zones as (
    select * from {{ ref('stg_zones') }}
),

levels as (
    select distinct level from zones
),

sums as (
    select
        tiles.layer_id,
        levels.level,
        sums.zone_id,
        -- Only built cells have votes.
        sum(sums.cells::numeric) filter (where part.is_votes)::float8 as built_cells,
        sum(sums.total::numeric) filter (where not part.is_votes)::float8 as industrial_cells
    from {{ ref('int_industrial_tiles') }} as tiles
    cross join levels
    cross join lateral (values (true, tiles.votes), (false, tiles.rast)) as part (is_votes, rast)
    cross join
        lateral covered_sums(part.rast, 'study', levels.level, tiles.tile_x, tiles.tile_y) as sums
    group by tiles.layer_id, levels.level, sums.zone_id
),

-- Nothing is built in these zones, if they have no sums. Of other zones nothing is known.
seen as (
    select
        maps.layer_id,
        cover.level,
        cover.zone_id,
        0 as cells
    from {{ ref('stg_industrial_maps') }} as maps
    inner join {{ ref('stg_layers') }} as fraction on maps.fraction_id = fraction.layer_id
    inner join {{ ref('stg_zone_cover') }} as cover on fraction.grid_id = cover.grid_id
    where fraction.fill = 0
    union
    select
        maps.layer_id,
        levels.level,
        known.zone_id,
        0 as cells
    from {{ ref('stg_industrial_maps') }} as maps
    inner join {{ ref('int_tiles_after_imagery') }} as tiles on maps.fraction_id = tiles.layer_id
    cross join levels
    cross join
        lateral covered_sums(tiles.rast, 'study', levels.level, tiles.tile_x, tiles.tile_y) as known
    where known.cells > 0
),

shares as (
    select
        layers.year,
        zones.level,
        zones.zone_id,
        zones.label,
        seen.cells + coalesce(sums.built_cells, 0) as built_cells,
        seen.cells + coalesce(sums.industrial_cells, 0) as industrial_cells,
        100 * sums.industrial_cells / nullif(sums.built_cells, 0) as industrial_pct,
        zones.geom
    from {{ ref('stg_layers') }} as layers
    cross join zones
    left join sums using (layer_id, level, zone_id)
    left join seen using (layer_id, level, zone_id)
    where layers.layer = 'industrial' and layers.origin = 'output'
)

select
    *,
    {{ ecumene_industrial_level('industrial_pct') }} as industrial_level
from shares
