{% set tiles = ref('tiles_after_industrial') %}

with weighed as (
    select
        maps.method,
        maps.year,
        maps.level,
        maps.weight_id,
        maps.is_learned,
        areas.tile_x,
        areas.tile_y,
        restricted(
            case
                when maps.weight_id is null then areas.rast
                when maps.weight_is_per_area then multiplied(weights.rast, areas.rast)
                else weights.rast
            end,
            maps.mask_id is not null,
            {{ as_known('mask') }},
            {{ as_known('exclude') }}
        ) as kept
    from {{ source('raw', 'cell_areas') }} as areas
    cross join {{ ref('population_plan') }} as maps
    {% for role in ['weight', 'mask', 'exclude'] %}
        left join {{ tiles }} as {{ role }}s
            on
                maps.{{ role }}_id = {{ role }}s.layer_id
                and areas.tile_x = {{ role }}s.tile_x
                and areas.tile_y = {{ role }}s.tile_y
    {% endfor %}
    where
        areas.grid_id = 'study'
        and not maps.is_blend
        and (maps.weight_id is null or weights.rast is not null)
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
