{{ config(materialized='view') }}

select
    maps.method,
    maps.year,
    maps.level,
    areas.tile_x,
    areas.tile_y,
    areas.rast as area,
    case
        when not maps.is_masked then areas.rast
        when maps.has_weight then plain.land
        else plain.rast
    end as land,
    case
        when not maps.has_weight then areas.rast
        when maps.is_masked then plain.unmasked
        else plain.rast
    end as unmasked,
    plain.rast as kept
from {{ ref('stg_cell_areas') }} as areas
cross join {{ ref('stg_population_maps') }} as maps
left join {{ ref('int_plain_weights') }} as plain
    on
        (plain.method, plain.year) = (maps.method, maps.year)
        and (plain.tile_x, plain.tile_y) = (areas.tile_x, areas.tile_y)
where areas.grid_id = 'study' and maps.is_learned
