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

shares as (
    select
        layers.year,
        zones.level,
        zones.zone_id,
        zones.label,
        coalesce(sums.built_cells, 0) as built_cells,
        coalesce(sums.industrial_cells, 0) as industrial_cells,
        100 * sums.industrial_cells / nullif(sums.built_cells, 0) as industrial_pct,
        zones.geom
    from {{ ref('stg_layers') }} as layers
    cross join zones
    left join sums using (layer_id, level, zone_id)
    where layers.layer = 'industrial' and layers.origin = 'output'
)

select
    *,
    {{ ecumene_industrial_level('industrial_pct') }} as industrial_level
from shares
