-- Without a `weight`, the plain weights are this land already.
with roles as (
    select * from {{ ref('stg_population_roles') }}
),

masked as (
    select
        maps.method,
        maps.year,
        areas.tile_x,
        areas.tile_y,
        apply_masks(
            areas.rast,
            masks.layer_id is not null,
            coalesce(filled.rast, {{ ecumene_as_known('mask_tiles.rast', 'masks') }}),
            filled.rast is not null,
            {{ ecumene_as_known('exclude_tiles.rast', 'excludes') }},
            excludes.is_share
        ) as kept
    from {{ ref('stg_cell_areas') }} as areas
    cross join {{ ref('stg_population_maps') }} as maps
    {% for role in ['mask', 'exclude'] %}
        left join roles as {{ role }}s
            on ({{ role }}s.method, {{ role }}s.year, {{ role }}s.role) = (maps.method, maps.year, '{{ role }}')
        left join {{ ref('int_tiles_after_industrial') }} as {{ role }}_tiles
            on
                {{ role }}s.layer_id = {{ role }}_tiles.layer_id
                and ({{ role }}_tiles.tile_x, {{ role }}_tiles.tile_y) = (areas.tile_x, areas.tile_y)
    {% endfor %}
    left join {{ ref('int_filled_tiles') }} as filled
        on
            (filled.role, filled.layer_id, filled.year) = ('mask', masks.layer_id, maps.year)
            and (filled.tile_x, filled.tile_y) = (areas.tile_x, areas.tile_y)
    where
        areas.grid_id = 'study' and maps.is_learned and maps.has_weight
        and coalesce(masks.layer_id, excludes.layer_id) is not null
)

select
    method,
    year,
    tile_x,
    tile_y,
    (kept).rast as rast
from masked
