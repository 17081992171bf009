with roles as (
    select * from {{ ref('stg_population_roles') }}
),

weighed as (
    select
        maps.method,
        maps.year,
        maps.level,
        maps.is_learned,
        weights.layer_id as weight_id,
        areas.tile_x,
        areas.tile_y,
        apply_masks(
            case
                when weights.layer_id is null then areas.rast
                when filled_weights.rast is not null then filled_weights.rast
                else {{ ecumene_as_amount('weight_tiles.rast', 'weights', 'areas.rast') }}
            end,
            masks.layer_id is not null,
            coalesce(filled_masks.rast, {{ ecumene_as_known('mask_tiles.rast', 'masks') }}),
            filled_masks.rast is not null,
            {{ ecumene_as_known('exclude_tiles.rast', 'excludes') }},
            excludes.is_share
        ) as kept
    from {{ ref('stg_cell_areas') }} as areas
    cross join {{ ref('stg_population_maps') }} as maps
    {% for role in ['weight', 'mask', 'exclude'] %}
        left join roles as {{ role }}s
            on ({{ role }}s.method, {{ role }}s.year, {{ role }}s.role) = (maps.method, maps.year, '{{ role }}')
        left join {{ ref('int_tiles_after_industrial') }} as {{ role }}_tiles
            on
                {{ role }}s.layer_id = {{ role }}_tiles.layer_id
                and ({{ role }}_tiles.tile_x, {{ role }}_tiles.tile_y) = (areas.tile_x, areas.tile_y)
    {% endfor %}
    {% for role in ['weight', 'mask'] %}
        left join {{ ref('int_filled_tiles') }} as filled_{{ role }}s
            on
                (filled_{{ role }}s.role, filled_{{ role }}s.layer_id, filled_{{ role }}s.year)
                = ('{{ role }}', {{ role }}s.layer_id, maps.year)
                and (filled_{{ role }}s.tile_x, filled_{{ role }}s.tile_y) = (areas.tile_x, areas.tile_y)
    {% endfor %}
    where
        areas.grid_id = 'study'
        and not maps.is_blend
        and (weights.layer_id is null or coalesce(filled_weights.rast, weight_tiles.rast) is not null)
)

select
    method,
    year,
    level,
    is_learned,
    tile_x,
    tile_y,
    (kept).rast as rast,
    case when weight_id is not null or is_learned then (kept).unmasked end as unmasked
from weighed
