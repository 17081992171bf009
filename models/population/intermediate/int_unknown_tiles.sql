{% set tiles = ref('int_tiles_after_industrial') %}

with layers as (
    select distinct
        roles.layer_id,
        roles.absent_is_unknown,
        roles.unknown_id,
        maps.level
    from {{ ref('stg_population_roles') }} as roles
    inner join {{ ref('stg_population_maps') }} as maps using (method, year)
    where roles.has_gaps
),

zone_tiles as (
    select
        level,
        tile_x,
        tile_y,
        sum(run.length) as cells
    from {{ ref('stg_zone_runs') }}, unnest(lengths) as run (length)
    where grid_id = 'study' and zone_id is not null and level in (select level from layers)
    group by level, tile_x, tile_y
)

select
    layers.layer_id,
    zone_tiles.tile_x,
    zone_tiles.tile_y,
    unknown_shares(areas.rast, tiles.rast, parts.rast) as rast
from layers
inner join zone_tiles using (level)
inner join {{ ref('stg_cell_areas') }} as areas using (tile_x, tile_y)
left join {{ tiles }} as tiles using (layer_id, tile_x, tile_y)
left join {{ tiles }} as parts
    on (parts.layer_id, parts.tile_x, parts.tile_y) = (layers.unknown_id, areas.tile_x, areas.tile_y)
where
    areas.grid_id = 'study'
    and case
        when tiles.rast is null then layers.absent_is_unknown
        else parts.rast is not null or zone_tiles.cells > (
            select sum(known.cells)
            from zone_sums(tiles.rast, 'study', layers.level, areas.tile_x, areas.tile_y) as known
        )
    end
