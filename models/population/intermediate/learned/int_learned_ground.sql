{{ config(materialized='view') }}

with masked as (
    select distinct
        method,
        year,
        true as is_masked
    from {{ ref('stg_population_roles') }}
    where role <> 'weight'
)

select
    maps.method,
    maps.year,
    maps.level,
    areas.tile_x,
    areas.tile_y,
    coalesce(masked.is_masked, false) as is_masked,
    areas.rast as area,
    case when masked.is_masked and not maps.has_weight then plain.rast else land.rast end as land,
    plain.unmasked,
    plain.rast as kept
from {{ ref('stg_cell_areas') }} as areas
cross join {{ ref('stg_population_maps') }} as maps
left join masked on (masked.method, masked.year) = (maps.method, maps.year)
{% for name, model in {'plain': 'int_plain_weights', 'land': 'int_learned_land'}.items() %}
    left join {{ ref(model) }} as {{ name }}
        on
            ({{ name }}.method, {{ name }}.year) = (maps.method, maps.year)
            and ({{ name }}.tile_x, {{ name }}.tile_y) = (areas.tile_x, areas.tile_y)
{% endfor %}
where areas.grid_id = 'study' and maps.is_learned
